// SPDX-License-Identifier: MIT
/*
 * The stand-in's list of objects, and its search of them for a type. The caller is in another file,
 * so that no compiler bypasses the import that the adapter rewrites.
 */
#include <string.h>

#include "test/support/fake_dtrace.h"

static bool is_chosen(const struct fake_object *object, const char *choice)
{
	if (choice == DTRACE_OBJ_EVERY)
		return true;
	return strcmp(object->name, choice == DTRACE_OBJ_DDEFS ? "D" : choice) == 0;
}

/* As in DTrace, the first definition wins, or else the last forward declaration. */
int dtrace_lookup_by_type(struct dtrace_hdl *dtrace, const char *choice, const char *name,
			  struct dtrace_typeinfo *out)
{
	int ret = -1;

	for (struct fake_object *object = dtrace->objects; object && object->name; object++) {
		ctf_id_t id;

		if (!is_chosen(object, choice))
			continue;
		if (!object->dict)
			object->dict = fake_load_module(dtrace, object->name);
		id = object->dict ? ctf_lookup_by_name(object->dict, name) : CTF_ERR;
		if (id == CTF_ERR)
			continue;
		*out = (struct dtrace_typeinfo){ object->name, object->dict, id };
		ret = 0;
		if (ctf_type_kind(out->dict, ctf_type_resolve(out->dict, id)) != CTF_K_FORWARD)
			break;
	}
	return ret;
}

int dtrace_object_iter(struct dtrace_hdl *dtrace, dtrace_obj_f *visit, void *arg)
{
	for (struct fake_object *object = dtrace->objects; object && object->name; object++) {
		int ret = visit(dtrace, &(struct dtrace_objinfo){ .name = object->name }, arg);

		if (ret)
			return ret;
	}
	return 0;
}
