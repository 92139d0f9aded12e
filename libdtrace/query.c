// SPDX-License-Identifier: MIT
/* What a session is asked: dictionaries, types, variables and BTF. */
#include <bpf/btf.h>
#include <stdio.h>

#include "cache/base/reserved.h"
#include "cache/lookup/lookup.h"
#include "libdtrace/lock.h"
#include "libdtrace/module.h"
#include "libdtrace/result.h"

typedef ctf_id_t lookup_fn(ctf_dict_t *dict, const char *name);

static int check_types(const struct dtcache_session *session, struct error *err)
{
	if (!session)
		return fail(err, ENOENT, "there is no session");
	if (!session->shared)
		return fail(err, ENOENT, "btfpath is none, so there are no kernel types");
	return 0;
}

ctf_dict_t *dtcache_dict(struct dtcache_session *session, const char *module)
{
	LOCK_SCOPE();
	struct dtcache_type found = { 0 };
	struct error err;
	int ret = check_types(session, &err);

	if (!ret)
		ret = module_dict(session, module ?: VMLINUX_NAME, &found, &err);
	public_result(ret, &err);
	return found.dict;
}

ctf_dict_t *dtcache_empty_dict(struct dtcache_session *session, const char *module)
{
	LOCK_SCOPE();
	struct dtcache_type found = { 0 };
	struct error err;
	int ret = check_types(session, &err);

	if (!ret)
		ret = module_empty_dict(session, module ?: VMLINUX_NAME, &found, &err);
	public_result(ret, &err);
	return found.dict;
}

ctf_dict_t *dtcache_dict_of_file(struct dtcache_session *session, const char *module,
				 const char *path)
{
	LOCK_SCOPE();
	struct dtcache_type found = { 0 };
	struct error err;
	int ret = check_types(session, &err);

	if (!ret)
		ret = module_dict_of_file(session, module ?: VMLINUX_NAME, path, &found, &err);
	public_result(ret, &err);
	return found.dict;
}

/* Sets out->id to CTF_ERR if the module lacks the name. */
static int find_in(struct dtcache_session *session, const char *module, lookup_fn *lookup,
		   const char *name, struct dtcache_type *out, struct error *err)
{
	int ret = module_dict(session, module, out, err);

	if (ret)
		return ret;
	out->id = lookup(out->dict, name);
	if (out->id != CTF_ERR && ctf_type_isparent(out->dict, out->id) &&
	    lookup(session->parent, name) == out->id)
		out->module = VMLINUX_NAME;
	return 0;
}

static bool is_defined(const struct dtcache_type *type)
{
	return type->id != CTF_ERR &&
	       ctf_type_kind(type->dict, ctf_type_resolve(type->dict, type->id)) != CTF_K_FORWARD;
}

/* Opening a dictionary costs far more than a look at its strings. */
static int try_module(struct dtcache_session *session, const char *module, lookup_fn *lookup,
		      const char *name, struct dtcache_type *best, struct error *err)
{
	const struct dictionary *dictionary;
	struct dtcache_type found;
	int ret = module_dictionary(session, module, &dictionary, err);

	if (!ret && lookup_may_find(dictionary->data, dictionary->size, name)) {
		ret = find_in(session, module, lookup, name, &found, err);
		if (!ret && (best->id == CTF_ERR || is_defined(&found)))
			*best = found;
	}
	/* A module with bad BTF has no types, but one that cannot be read may hold the name. */
	return ret == -ENOENT || error_is_refusal(ret) ? 0 : ret;
}

static int find_anywhere(struct dtcache_session *session, lookup_fn *lookup, const char *name,
			 struct dtcache_type *out, struct error *err)
{
	int ret = find_in(session, VMLINUX_NAME, lookup, name, out, err);
	char module[NAME_MAX + 1] = "";

	/* The list may change at each step, so the place in it is kept by name. */
	while (!ret && !is_defined(out)) {
		const struct module_file *next;

		ret = source_list_modules(&session->source, err);
		if (ret)
			return ret;
		next = module_list_after(&session->source.modules, module);
		if (!next)
			break;
		snprintf(module, sizeof(module), "%s", next->name);
		ret = try_module(session, module, lookup, name, out, err);
	}
	return ret;
}

static int find(struct dtcache_session *session, const char *module, lookup_fn *lookup,
		const char *what, const char *name, struct dtcache_type *out)
{
	LOCK_SCOPE();
	struct dtcache_type found;
	struct error err;
	int ret = check_types(session, &err);

	if (!ret && module)
		ret = find_in(session, module, lookup, name, &found, &err);
	else if (!ret)
		ret = find_anywhere(session, lookup, name, &found, &err);
	if (!ret && found.id == CTF_ERR)
		ret = fail(&err, ENOENT, "no %s '%s' in %s", what, name,
			   module ?: "vmlinux or any module");
	if (!ret)
		*out = found;
	return public_result(ret, &err);
}

int dtcache_find_type(struct dtcache_session *session, const char *module, const char *name,
		      struct dtcache_type *out)
{
	return find(session, module, lookup_type, "type", name, out);
}

int dtcache_find_variable(struct dtcache_session *session, const char *module, const char *name,
			  struct dtcache_type *out)
{
	return find(session, module, ctf_lookup_variable, "variable", name, out);
}

const struct btf *dtcache_btf(struct dtcache_session *session, const char *module)
{
	LOCK_SCOPE();
	const struct parsed_btf *parsed = NULL;
	struct error err;
	int ret = check_types(session, &err);

	if (!ret)
		ret = module_btf(session, module ?: VMLINUX_NAME, &parsed, &err);
	public_result(ret, &err);
	return ret ? NULL : parsed->btf;
}

/* libbpf's own search looks at vmlinux before the module. */
static int32_t find_own_id(struct dtcache_session *session, const char *module, const char *name,
			   uint32_t kind, struct error *err)
{
	const struct parsed_btf *parsed;
	int ret = module_btf(session, module, &parsed, err);

	if (ret)
		return ret;
	for (uint32_t id = parsed->first_id; id < parsed->end_id; id++) {
		const struct btf_type *t = btf__type_by_id(parsed->btf, id);

		if (btf_kind(t) == kind &&
		    strcmp(btf__name_by_offset(parsed->btf, t->name_off), name) == 0)
			return (int32_t)id;
	}
	return fail(err, ENOENT, "no '%s' of BTF kind %u in %s", name, kind, module);
}

int32_t dtcache_find_btf_id(struct dtcache_session *session, const char *module, const char *name,
			    uint32_t kind)
{
	LOCK_SCOPE();
	struct error err;
	int32_t id = check_types(session, &err);

	if (!id) {
		id = module ? find_own_id(session, module, name, kind, &err) : -ENOENT;
		if (id == -ENOENT)
			id = find_own_id(session, VMLINUX_NAME, name, kind, &err);
	}
	return public_result(id, &err);
}

int dtcache_module_count(struct dtcache_session *session)
{
	LOCK_SCOPE();
	struct error err;
	int ret;

	if (!session)
		return public_result(fail(&err, ENOENT, "there is no session"), &err);
	ret = source_list_modules(&session->source, &err);
	if (ret)
		return public_result(ret, &err);
	return (int)session->source.modules.count;
}

const char *dtcache_module_name(struct dtcache_session *session, size_t index)
{
	LOCK_SCOPE();
	int count = dtcache_module_count(session);
	struct error err;

	if (count < 0)
		return NULL;
	if (index < (size_t)count)
		return session->source.modules.items[index].name;
	public_result(fail(&err, ENOENT, "no module has the index %zu", index), &err);
	return NULL;
}
