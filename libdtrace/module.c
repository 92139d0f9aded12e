// SPDX-License-Identifier: MIT
#include "libdtrace/module.h"

#include "cache/base/reserved.h"
#include "cache/update/locate.h"

/* A module may change again while it is converted. */
#define MAX_ATTEMPTS 3

/* A module, as it was with one BTF. */
struct version {
	struct hash btf_hash;
	struct dictionary dictionary; /* has data once it is found, in one of the next two */
	struct entry *holder;
	struct blob copy;
	ctf_dict_t *dict;
	struct parsed_btf parsed;
	int refusal; /* if it cannot be converted */
	char *why;
	struct version *next;
};

struct module {
	char *name;
	const char *file; /* only during module_dict_of_file() */
	ctf_dict_t *empty;
	struct version *versions;
	struct version *current; /* as of the generation below */
	uint64_t generation;
};

/* A module's file, just read. */
struct reading {
	struct module_btf btf;
	char *path;
};

static void reading_free(struct reading *reading)
{
	module_btf_free(&reading->btf);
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

static int read_from_source(struct dtcache_session *session, const char *name,
			    struct reading *reading, struct error *err)
{
	int ret = source_find_module(&session->source, name, &reading->path, err);

	if (ret)
		return ret;
	return loader_read_module(&session->shared->loader, reading->path, &reading->btf, err);
}

static int read_from_file(struct dtcache_session *session, const char *path,
			  struct reading *reading, struct error *err)
{
	const char *ours = session->shared->vmlinux.release, *theirs = reading->btf.release;
	int ret;

	reading->path = strdup(path);
	if (!reading->path)
		return fail_memory(err, path);
	ret = loader_read_module(&session->shared->loader, path, &reading->btf, err);
	if (!ret && *ours && strcmp(ours, theirs) != 0)
		return fail(err, ERR_MISMATCH, "%s: was built for %s, and not for %s", path,
			    *theirs ? theirs : "no release", ours);
	return ret;
}

/* Reads the module as it is now, and makes that the current version. */
static int read_current(struct dtcache_session *session, struct module *module,
			struct reading *reading, struct error *err)
{
	struct version *version = module->versions;
	int ret = module->file ? read_from_file(session, module->file, reading, err) :
				 read_from_source(session, module->name, reading, err);

	if (ret)
		return ret == -ERR_NO_BTF ? -ENOENT : ret;
	while (version && !hash_equal(&version->btf_hash, &reading->btf.hash))
		version = version->next;
	if (!version) {
		version = calloc(1, sizeof(*version));
		if (!version)
			return fail_memory(err, reading->path);
		*version =
			(struct version){ .btf_hash = reading->btf.hash, .next = module->versions };
		module->versions = version;
	}
	module->current = version;
	module->generation = session->generation;
	return 0;
}

/*
 * Any entry but the base may be replaced by a later one. Its dictionaries are copied, so that a
 * small one does not keep a large, deleted file mapped. Returns -EAGAIN if the set lacks it.
 */
static int hold(const struct entry_set *set, const struct module *module, struct version *version,
		struct error *err)
{
	struct dictionary found;
	struct entry *entry;

	if (version->dictionary.data)
		return 0;
	entry = entry_set_find(set, module->name, &version->btf_hash, &found);
	if (!entry)
		return fail(err, EAGAIN, "%s: the module changes while it is read", module->name);
	if (entry == set->base || entry->is_add_on)
		version->holder = entry_ref(entry);
	else if (blob_append(&version->copy, found.data, found.size))
		return fail_memory(err, entry_label(entry));
	else
		found.data = version->copy.data;
	version->dictionary = found;
	version->dictionary.name = module->name;
	return 0;
}

/* Converts every module that the set lacks, since DTrace may be about to ask for the others too. */
static int convert_missing_modules(struct dtcache_session *session, const char *name,
				   const char *path, struct error *err)
{
	cleanup(module_list_free) module_list lacking = { 0 };
	int ret;

	source_expire_modules(&session->source);
	ret = source_list_modules(&session->source, err);
	if (ret)
		return ret;
	ret = module_list_add(&lacking, name, strlen(name), path, 0, err);
	if (ret)
		return ret;
	for_each(file, &session->source.modules) {
		if (entry_set_find_name(&session->shared->set, file->name))
			continue;
		ret = module_list_add(&lacking, file->name, strlen(file->name), file->path, 1, err);
		if (ret)
			return ret;
	}
	module_list_sort_unique(&lacking);
	return shared_types_serve_modules(session->shared, &session->context, &lacking, name, err);
}

static int find_current(struct dtcache_session *session, struct module *module,
			struct version **out, struct error *err)
{
	cleanup(reading_free) struct reading reading = { 0 };
	struct entry_set *set = &session->shared->set;
	struct version *version = module->current;
	int ret;

	if (!version || (!version->dictionary.data && !version->refusal)) {
		ret = read_current(session, module, &reading, err);
		if (ret)
			return ret;
	}
	*out = version = module->current;
	if (version->refusal)
		return fail(err, -version->refusal, "%s", version->why);
	ret = hold(set, module, version, err);
	if (ret == -EAGAIN) {
		locate_all(set, &session->context, &session->context.log);
		ret = hold(set, module, version, err);
	}
	if (ret != -EAGAIN)
		return ret;

	ret = convert_missing_modules(session, module->name, reading.path, err);
	if (error_is_refusal(ret) && !version->why && (version->why = strdup(err->text)))
		version->refusal = ret;
	if (ret)
		return ret;
	return hold(set, module, version, err);
}

static int find_version(struct dtcache_session *session, const char *name, struct version **out,
			struct error *err)
{
	struct module *module;
	int ret = find_or_add(session, name, &module, err);

	for (int attempt = 1; !ret; attempt++) {
		ret = find_current(session, module, out, err);
		if (ret != -EAGAIN || attempt == MAX_ATTEMPTS)
			break;
		ret = 0;
	}
	return ret;
}

int module_dictionary(struct dtcache_session *session, const char *name,
		      const struct dictionary **out, struct error *err)
{
	struct version *version;
	int ret = find_version(session, name, &version, err);

	if (!ret)
		*out = &version->dictionary;
	return ret;
}

int module_dict(struct dtcache_session *session, const char *name, struct dtcache_type *out,
		struct error *err)
{
	ctf_dict_t *parent = session->parent;
	struct version *version;
	int ret;

	/* Its types are the parent's, but each session needs a dictionary of its own for them. */
	if (strcmp(name, VMLINUX_NAME) == 0)
		return module_empty_dict(session, name, out, err);
	if (strcmp(name, PARENT_NAME) == 0) {
		*out = (struct dtcache_type){ .dict = parent, .module = VMLINUX_NAME };
		return 0;
	}

	ret = find_version(session, name, &version, err);
	if (!ret && !version->dict)
		ret = dicts_open_child(&version->dictionary, parent, name, &version->dict, err);
	if (!ret)
		*out = (struct dtcache_type){ .dict = version->dict,
					      .module = version->dictionary.name };
	return ret;
}

int module_empty_dict(struct dtcache_session *session, const char *name, struct dtcache_type *out,
		      struct error *err)
{
	struct module *module;
	int ret = find_or_add(session, name, &module, err);

	if (!ret && !module->empty)
		ret = dicts_open_child(NULL, session->parent, name, &module->empty, err);
	if (!ret)
		*out = (struct dtcache_type){ .dict = module->empty, .module = module->name };
	return ret;
}

int module_btf(struct dtcache_session *session, const char *name, const struct parsed_btf **out,
	       struct error *err)
{
	cleanup(reading_free) struct reading reading = { 0 };
	struct loader *loader = &session->shared->loader;
	struct module *module;
	int ret;

	if (strcmp(name, VMLINUX_NAME) == 0) {
		*out = &loader->parsed;
		return loader_parse_vmlinux(loader, err);
	}
	ret = find_or_add(session, name, &module, err);
	if (!ret && !(module->current && module->current->parsed.btf))
		ret = read_current(session, module, &reading, err);
	if (!ret && !module->current->parsed.btf)
		ret = loader_parse_module(loader, &reading.btf, reading.path,
					  &module->current->parsed, err);
	if (!ret)
		*out = &module->current->parsed;
	return ret;
}

int module_dict_of_file(struct dtcache_session *session, const char *name, const char *path,
			struct dtcache_type *out, struct error *err)
{
	const struct parsed_btf *parsed;
	struct module *module;
	int ret;

	if (!module_name_is_valid(name))
		return fail(err, EINVAL, "'%s' is no module's name", name);
	ret = find_or_add(session, name, &module, err);
	if (ret)
		return ret;
	module->file = path;
	module->current = NULL;
	/* The BTF is parsed now, since the file may be gone by the time that it is asked for. */
	ret = module_btf(session, name, &parsed, err);
	if (!ret)
		ret = module_dict(session, name, out, err);
	module->file = NULL;
	if (ret)
		module->current = NULL;
	return ret;
}

static void module_free(void *item)
{
	struct module *module = item;

	while (module->versions) {
		struct version *version = module->versions;

		module->versions = version->next;
		dicts_close(&version->dict);
		entry_unref(&version->holder);
		blob_free(&version->copy);
		parsed_btf_free(&version->parsed);
		free(version->why);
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
