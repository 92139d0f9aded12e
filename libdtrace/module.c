// SPDX-License-Identifier: MIT
#include "libdtrace/module.h"

#include "cache/convert/parse.h"
#include "cache/lookup/dicts.h"

/* A module may change again while it is converted. */
#define MAX_ATTEMPTS 3

/* A module, as it was with one BTF. */
struct version {
	struct hash btf_hash;
	ctf_dict_t *dict;
	struct parsed_btf parsed;
	struct version *next;
};

struct module {
	char *name;
	ctf_dict_t *empty;
	struct version *versions;
	struct version *current; /* as of the generation below */
	uint64_t generation;
};

/* A module's file, just read. */
struct reading {
	struct btf_object object;
	char *path;
};

static void reading_free(struct reading *reading)
{
	object_free(&reading->object);
	free(reading->path);
}

static int find_or_add(struct dtcache_session *session, const char *name, struct module **out,
		       struct error *err)
{
	auto_free char *normal = strdup(name);
	auto_free struct module *module = calloc(1, sizeof(*module));

	if (!normal || !module)
		return fail_memory(err, name);
	module_name_normalize(normal);
	module->name = normal;
	*out = name_set_add(&session->modules, module);
	if (!*out)
		return fail_memory(err, name);
	if (*out == module) {
		module = NULL;
		normal = NULL;
	}
	if ((*out)->generation != session->generation)
		(*out)->current = NULL;
	return 0;
}

/* Reads the module as it is now, and makes that the current version. */
static int read_current(struct dtcache_session *session, struct module *module,
			struct reading *reading, struct error *err)
{
	int ret = source_load_module(&session->source, module->name, &reading->object,
				     &reading->path, err);
	struct version *version = module->versions;
	struct hash hash;

	if (ret)
		return ret == -ENODATA ? -ENOENT : ret;
	hash = object_hash(&reading->object);
	while (version && !hash_equal(&version->btf_hash, &hash))
		version = version->next;
	if (!version) {
		version = calloc(1, sizeof(*version));
		if (!version)
			return fail_memory(err, reading->path);
		*version = (struct version){ .btf_hash = hash, .next = module->versions };
		module->versions = version;
	}
	module->current = version;
	module->generation = session->generation;
	return 0;
}

static bool find_member(const struct dtcache_session *session, const struct module *module,
			struct member *out)
{
	return types_find_module(session->shared->types.entries, module->name,
				 &module->current->btf_hash, out);
}

/* Converts every module that the entry lacks, since DTrace is about to ask for the others too. */
static int cover(struct dtcache_session *session, const struct module *module, struct error *err)
{
	const struct skipped_module *skipped =
		coverage_find_skipped(&session->coverage, module->name);
	struct cover_request request = session->request;
	struct source listing = session->source;
	int ret;

	if (skipped && is_refusal(skipped->code) &&
	    hash_equal(&skipped->btf_hash, &module->current->btf_hash))
		return fail(err, -skipped->code, "%s", skipped->why);

	/* The caller may be walking the session's own list, so the directory is listed aside. */
	if (listing.module_dir) {
		listing.modules = (struct module_list){ 0 };
		listing.listed = false;
	}
	request.looked = true;
	coverage_free(&session->coverage);
	ret = types_cover(&session->shared->types, &listing, &request, &session->coverage, err);
	source_forget_modules(&listing);

	skipped = coverage_find_skipped(&session->coverage, module->name);
	return !ret && skipped ? fail(err, -skipped->code, "%s", skipped->why) : ret;
}

static int parse(struct dtcache_session *session, const struct reading *reading,
		 struct parsed_btf *out, struct error *err)
{
	struct kernel_types *types = &session->shared->types;

	if (out->btf)
		return 0;
	return types_parse(types, err) ?:
		       btf_parse_module(&reading->object.btf, &reading->object.distilled_base,
					&types->vmlinux, reading->path, out, err);
}

static int open_current(struct dtcache_session *session, struct module *module, struct error *err)
{
	cleanup(reading_free) struct reading reading = { 0 };
	int ret = read_current(session, module, &reading, err);
	struct member member;

	if (ret || module->current->dict)
		return ret;
	if (!find_member(session, module, &member)) {
		types_look(&session->shared->types, &session->stores, LOOK_ALL, &session->log);
		if (!find_member(session, module, &member)) {
			ret = cover(session, module, err);
			if (ret)
				return ret;
			if (!find_member(session, module, &member))
				return fail(err, EAGAIN, "%s: changes while it is read",
					    reading.path);
		}
	}
	return dicts_open_child(&member, session->shared->parent.dict, reading.path,
				&module->current->dict, err);
}

int module_dict(struct dtcache_session *session, const char *name, struct dtcache_type *out,
		struct error *err)
{
	struct module *module;
	int ret;

	/* Its types are the parent's, but each session needs a dictionary of its own for them. */
	if (strcmp(name, VMLINUX_NAME) == 0)
		return module_empty_dict(session, name, out, err);
	if (strcmp(name, PARENT_NAME) == 0) {
		*out = (struct dtcache_type){ .dict = session->shared->parent.dict,
					      .module = VMLINUX_NAME };
		return 0;
	}

	ret = find_or_add(session, name, &module, err);
	for (int attempt = 1; !ret && !(module->current && module->current->dict); attempt++) {
		ret = open_current(session, module, err);
		if (ret == -EAGAIN && attempt < MAX_ATTEMPTS)
			ret = 0;
	}
	if (!ret)
		*out = (struct dtcache_type){ .dict = module->current->dict,
					      .module = module->name };
	return ret;
}

int module_empty_dict(struct dtcache_session *session, const char *name, struct dtcache_type *out,
		      struct error *err)
{
	struct module *module;
	int ret = find_or_add(session, name, &module, err);

	if (!ret && !module->empty)
		ret = dicts_open_child(NULL, session->shared->parent.dict, name, &module->empty,
				       err);
	if (!ret)
		*out = (struct dtcache_type){ .dict = module->empty, .module = module->name };
	return ret;
}

int module_btf(struct dtcache_session *session, const char *name, const struct parsed_btf **out,
	       struct error *err)
{
	cleanup(reading_free) struct reading reading = { 0 };
	struct module *module;
	int ret;

	if (strcmp(name, VMLINUX_NAME) == 0) {
		*out = &session->shared->types.vmlinux;
		return types_parse(&session->shared->types, err);
	}
	ret = find_or_add(session, name, &module, err);
	if (!ret && !(module->current && module->current->parsed.btf))
		ret = read_current(session, module, &reading, err) ?:
			      parse(session, &reading, &module->current->parsed, err);
	if (!ret)
		*out = &module->current->parsed;
	return ret;
}

static void module_free(void *item)
{
	struct module *module = item;

	while (module->versions) {
		struct version *version = module->versions;

		module->versions = version->next;
		dicts_close(&version->dict);
		parsed_btf_free(&version->parsed);
		free(version);
	}
	dicts_close(&module->empty);
	free(module->name);
	free(module);
}

void module_free_all(struct dtcache_session *session)
{
	name_set_free(&session->modules, module_free);
}
