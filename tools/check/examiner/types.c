// SPDX-License-Identifier: MIT
#include "tools/check/examiner/types.h"

#include <string.h>

#include "cache/base/reserved.h"
#include "cache/base/vector.h"
#include "tools/check/examiner/hook.h"
#include "tools/check/examiner/notes.h"

#define PATH_SIZE 512

/* A dictionary, and the name of the module or of DTrace's own object that has it. */
struct object {
	ctf_dict_t *dict;
	const char *name;
};

/* A struct or union without a tag, and the path by which DTrace has last come to it. */
struct nameless {
	ctf_dict_t *dict;
	ctf_id_t id;
	char path[PATH_SIZE];
};

static VECTOR(struct object) objects;
static VECTOR(struct nameless) nameless_types;
static __typeof__(real.lookup_by_type) next_lookup_by_type;
static __typeof__(ctf_type_size) *next_type_size;

static const char *object_of(const ctf_dict_t *dict)
{
	for_each(object, &objects) {
		if (object->dict == dict)
			return object->name;
	}
	return "";
}

static bool is_dtraces_own(const ctf_dict_t *dict)
{
	return strcmp(object_of(dict), "C") == 0 || strcmp(object_of(dict), "D") == 0;
}

/* DTrace's own dictionaries hold copies of the kernel's types, which do not say whose they are. */
static const char *module_of(ctf_dict_t *dict, ctf_id_t id)
{
	if (is_dtraces_own(dict))
		return "";
	return ctf_type_isparent(dict, id) ? VMLINUX_NAME : object_of(dict);
}

/* The type that @id is made of, without typedefs, pointers and arrays. */
static ctf_id_t core_of(ctf_dict_t *dict, ctf_id_t id)
{
	ctf_arinfo_t array;

	for (;;) {
		id = ctf_type_resolve(dict, id);
		if (ctf_type_kind(dict, id) == CTF_K_POINTER)
			id = ctf_type_reference(dict, id);
		else if (ctf_type_kind(dict, id) == CTF_K_ARRAY &&
			 !ctf_array_info(dict, id, &array))
			id = array.ctr_contents;
		else
			return id;
	}
}

static const char *tag_of(ctf_dict_t *dict, ctf_id_t id)
{
	const char *tag = ctf_type_name_raw(dict, id);

	return tag ? tag : "";
}

static struct nameless *find_nameless(ctf_dict_t *dict, ctf_id_t id)
{
	for_each(known, &nameless_types) {
		if (known->id == id && (known->dict == dict ||
					(!is_dtraces_own(dict) && !is_dtraces_own(known->dict) &&
					 ctf_type_isparent(dict, id))))
			return known;
	}
	return NULL;
}

static void remember_if_nameless(ctf_dict_t *dict, ctf_id_t type, const char *path)
{
	struct nameless fresh = { dict, core_of(dict, type), "" }, *known;
	const int kind = ctf_type_kind(dict, fresh.id);

	if ((kind != CTF_K_STRUCT && kind != CTF_K_UNION) || *tag_of(dict, fresh.id))
		return;
	snprintf(fresh.path, sizeof(fresh.path), "%s", path);
	known = find_nameless(dict, fresh.id);
	if (known)
		*known = fresh;
	else if (vector_push(&nameless_types, fresh))
		give_up("out of memory");
}

static int look_up_type(struct dtrace_hdl *dtrace, const char *object, const char *name,
			struct dtrace_typeinfo *out)
{
	const int ret = next_lookup_by_type(dtrace, object, name, out);
	char path[PATH_SIZE];

	if (object_is_named(object))
		note(NOTE_MODULE, "%s", object);
	if (ret || !out)
		return ret;
	if (!*object_of(out->dict) &&
	    vector_push(&objects, (struct object){ out->dict, out->object }))
		give_up("out of memory");
	snprintf(path, sizeof(path), "%s`%.*s", module_of(out->dict, out->id),
		 (int)strcspn(name, " *"), name);
	if (!is_dtraces_own(out->dict))
		remember_if_nameless(out->dict, out->id, path);
	return 0;
}

static int look_up_symbol(struct dtrace_hdl *dtrace, const char *object, const char *name,
			  void *symbol, void *info)
{
	if (object_is_named(object))
		note(NOTE_MODULE, "%s", object);
	return real.lookup_by_name(dtrace, object, name, symbol, info);
}

/*
 * Returns false for a type that the script defines. In DTrace's own dictionaries a lookup by name
 * finds such a type, but never the adapter's copy of a kernel's type.
 */
static bool spell_member(ctf_dict_t *dict, ctf_id_t id, const char *member, char out[PATH_SIZE])
{
	const struct nameless *known = find_nameless(dict, id);
	char name[PATH_SIZE / 2];

	if (known)
		return snprintf(out, PATH_SIZE, "%s.%s", known->path, member) < PATH_SIZE;
	snprintf(name, sizeof(name), "%s %s",
		 ctf_type_kind(dict, id) == CTF_K_UNION ? "union" : "struct", tag_of(dict, id));
	if (!*tag_of(dict, id) || (is_dtraces_own(dict) && ctf_lookup_by_name(dict, name) == id))
		return false;
	return snprintf(out, PATH_SIZE, "%s`%s.%s", module_of(dict, id), name, member) < PATH_SIZE;
}

static int look_up_member(ctf_dict_t *dict, ctf_id_t id, const char *name, ctf_membinfo_t *out)
{
	char path[PATH_SIZE];
	const bool is_kernels = spell_member(dict, core_of(dict, id), name, path);
	const int ret = ctf_member_info(dict, id, name, out);

	if (is_kernels)
		note(ret ? NOTE_MISSING_MEMBER : NOTE_MEMBER, "%s", path);
	if (is_kernels && !ret)
		remember_if_nameless(dict, out->ctm_type, path);
	return ret;
}

static ssize_t find_size(ctf_dict_t *dict, ctf_id_t id)
{
	const ssize_t size = next_type_size(dict, id);
	char name[PATH_SIZE];

	if (!size && ctf_type_size(dict, id) < 0 && ctf_type_name(dict, id, name, sizeof(name)))
		note(NOTE_UNSIZED, "%s", name);
	return size;
}

void types_attach(void)
{
	next_lookup_by_type = HOOK(dtrace_lookup_by_type, look_up_type);
	HOOK(dtrace_lookup_by_name, look_up_symbol);
	next_type_size = HOOK(ctf_type_size, find_size);
	HOOK(ctf_member_info, look_up_member);
}
