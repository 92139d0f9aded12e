// SPDX-License-Identifier: MIT
/*
 * DTrace asks of every unknown word whether it is a type, and loads every module to find out: its
 * BTF as well as its types. We can tell that no module defines a name without loading any.
 */
#include <string.h>

#include "cache/base/lower_bound.h"
#include "cache/base/reserved.h"
#include "cache/lookup/lookup.h"
#include "libdtrace/adapter/copy.h"
#include "libdtrace/adapter/handle.h"
#include "libdtrace/adapter/redirections.h"

static bool is_definition(ctf_dict_t *dict, ctf_id_t id)
{
	return ctf_type_kind(dict, ctf_type_resolve(dict, id)) != CTF_K_FORWARD;
}

static bool defines(struct dtrace_hdl *dtrace, const char *object, const char *name)
{
	struct dtrace_typeinfo found;

	return real.lookup_by_type(dtrace, object, name, &found) == 0 &&
	       is_definition(found.dict, found.id);
}

static const char *module_name_at(const void *session, size_t i)
{
	return dtcache_module_name((struct dtcache_session *)session, i) ?: "";
}

static bool sorts_before(const void *session, size_t i, const void *module)
{
	return strcmp(module_name_at(session, i), module) < 0;
}

static bool has_btf(struct dtcache_session *session, const char *module)
{
	const int count = dtcache_module_count(session);
	size_t i;

	if (count < 0)
		return false;
	i = lower_bound(session, count, module, sorts_before);
	return i < (size_t)count && strcmp(module_name_at(session, i), module) == 0;
}

struct question {
	struct dtcache_session *session;
	const char *name;
};

static int defines_without_btf(struct dtrace_hdl *dtrace, const struct dtrace_objinfo *info,
			       void *arg)
{
	const struct question *question = arg;

	return !has_btf(question->session, info->name) &&
	       defines(dtrace, info->name, question->name);
}

/* In DTrace's own order, so that nothing is loaded sooner than it would be. */
static bool may_be_defined(struct dtrace_hdl *dtrace, const char *name)
{
	const struct handle *handle = handle_find(dtrace);
	struct dtcache_type found;
	int ret;

	if (!handle || !handle->session || !real.object_iter ||
	    defines(dtrace, DTRACE_OBJ_DDEFS, name) || defines(dtrace, VMLINUX_NAME, name))
		return true;
	ret = dtcache_find_type(handle->session, NULL, name, &found);
	if (ret && ret != -ENOENT)
		return true;
	if (!ret && is_definition(found.dict, found.id))
		return true;
	/* vmlinux lacks the name, but a module has a forward declaration of it. */
	if (!ret && strcmp(found.module, VMLINUX_NAME) != 0)
		return true;
	return real.object_iter(dtrace, defines_without_btf,
				&(struct question){ handle->session, name });
}

/*
 * DTrace takes the dictionary of a module that is not loaded, and then gives the module up for want
 * of its symbols. print() would look for that dictionary while the trace runs, and find none. So
 * DTrace gets a copy of the type, in the dictionary that holds its own `string`.
 */
static int search_module(struct dtrace_hdl *dtrace, const char *module, const char *name,
			 struct dtrace_typeinfo *out)
{
	const int ret = real.lookup_by_type(dtrace, module, name, out);
	const struct handle *handle = ret ? handle_find(dtrace) : NULL;
	const struct served_module *served = handle ? handle_last_served(handle, module) : NULL;
	struct dtrace_typeinfo copy;
	ctf_id_t id = CTF_ERR;

	if (served && served->has_btf)
		id = lookup_as_libctf(served->dict, name);
	if (id == CTF_ERR || real.lookup_by_type(dtrace, DTRACE_OBJ_DDEFS, "string", &copy))
		return ret;
	copy.id = copy_type(copy.dict, served->dict, id);
	if (copy.id == CTF_ERR)
		return ret;
	if (out)
		*out = copy;
	return 0;
}

static int search_type(struct dtrace_hdl *dtrace, const char *object, const char *name,
		       struct dtrace_typeinfo *out)
{
	if (object_is_named(object))
		return search_module(dtrace, object, name, out);
	if (object != DTRACE_OBJ_EVERY || may_be_defined(dtrace, name))
		return real.lookup_by_type(dtrace, object, name, out);
	if (real.lookup_by_type(dtrace, VMLINUX_NAME, name, out) == 0)
		return 0;
	return real.lookup_by_type(dtrace, DTRACE_OBJ_DDEFS, name, out);
}

const struct redirection search_redirections[] = {
	REDIRECT(dtrace_lookup_by_type, search_type),
	{ NULL, NULL },
};
