// SPDX-License-Identifier: MIT
#include "libdtrace/adapter/copy.h"

#include <search.h>
#include <string.h>

#include "cache/base/limits.h"
#include "cache/base/vector.h"
#include "cache/lookup/lookup.h"
#include "libdtrace/lock.h"

struct copy {
	const ctf_dict_t *owner; /* that defines the original: its dictionary, or the parent */
	struct origin origin;
	ctf_id_t id;
	bool lacks_members;
};

/* The copies in one of DTrace's dictionaries, in two trees. */
struct target {
	ctf_dict_t *dict;
	void *by_origin, *by_id;
	unsigned int depth;
	struct target *next;
};

/* The list is under the lock. A target is used only by the thread that uses its dictionary. */
static struct target *targets;

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_origins(const void *left, const void *right)
{
	const struct copy *a = left, *b = right;

	if (a->origin.id != b->origin.id)
		return COMPARE(a->origin.id, b->origin.id);
	return COMPARE((uintptr_t)a->owner, (uintptr_t)b->owner);
}

static int compare_ids(const void *left, const void *right)
{
	return COMPARE(((const struct copy *)left)->id, ((const struct copy *)right)->id);
}

static ctf_dict_t *owner_of(ctf_dict_t *dict, ctf_id_t id)
{
	return ctf_type_isparent(dict, id) && ctf_parent_dict(dict) ? ctf_parent_dict(dict) : dict;
}

static struct target *find_target(const ctf_dict_t *dict)
{
	LOCK_SCOPE();
	struct target *target = targets;

	while (target && target->dict != dict)
		target = target->next;
	return target;
}

static struct target *add_target(ctf_dict_t *dict)
{
	LOCK_SCOPE();
	struct target *target = malloc(sizeof(*target));

	if (target) {
		*target = (struct target){ .dict = dict, .next = targets };
		targets = target;
	}
	return target;
}

static struct copy *find_copy(const struct target *target, ctf_id_t id)
{
	struct copy **found =
		target ? tfind(&(struct copy){ .id = id }, &target->by_id, compare_ids) : NULL;

	return found ? *found : NULL;
}

static ctf_id_t copy(struct target *target, ctf_dict_t *from, ctf_id_t id);
static bool complete(struct target *target, ctf_id_t id);

static ctf_id_t copy_whole(struct target *target, ctf_dict_t *from, ctf_id_t id)
{
	ctf_id_t made = copy(target, from, id);

	return made != CTF_ERR && complete(target, made) ? made : CTF_ERR;
}

static ctf_id_t add_slice(struct target *target, ctf_dict_t *from, ctf_id_t id)
{
	ctf_id_t whole = copy(target, from, ctf_type_reference(from, id));
	ctf_encoding_t encoding;

	if (whole == CTF_ERR || ctf_type_encoding(from, id, &encoding))
		return CTF_ERR;
	return ctf_add_slice(target->dict, CTF_ADD_NONROOT, whole, &encoding);
}

static ctf_id_t add_enum(ctf_dict_t *to, ctf_dict_t *from, ctf_id_t id, const char *name)
{
	ctf_id_t made = ctf_add_enum(to, CTF_ADD_NONROOT, name);
	ctf_next_t *next = NULL;
	int value;

	while (made != CTF_ERR && (name = ctf_enum_next(from, id, &next, &value))) {
		if (ctf_add_enumerator(to, made, name, value) && ctf_errno(to) != ECTF_DUPLICATE) {
			ctf_next_destroy(next);
			made = CTF_ERR;
		}
	}
	return made;
}

static ctf_id_t add_array(struct target *target, ctf_dict_t *from, ctf_id_t id)
{
	ctf_arinfo_t array;

	if (ctf_array_info(from, id, &array))
		return CTF_ERR;
	array.ctr_contents = copy(target, from, array.ctr_contents);
	array.ctr_index = copy(target, from, array.ctr_index);
	if (array.ctr_contents == CTF_ERR || array.ctr_index == CTF_ERR)
		return CTF_ERR;
	return ctf_add_array(target->dict, CTF_ADD_NONROOT, &array);
}

static ctf_id_t add_function(struct target *target, ctf_dict_t *from, ctf_id_t id)
{
	auto_free ctf_id_t *parameters = NULL;
	ctf_funcinfo_t function;

	if (ctf_func_type_info(from, id, &function) ||
	    !(parameters = calloc(function.ctc_argc + 1, sizeof(*parameters))) ||
	    ctf_func_type_args(from, id, function.ctc_argc, parameters))
		return CTF_ERR;
	for (uint32_t i = 0; i < function.ctc_argc; i++) {
		parameters[i] = copy(target, from, parameters[i]);
		if (parameters[i] == CTF_ERR)
			return CTF_ERR;
	}
	function.ctc_return = copy(target, from, function.ctc_return);
	if (function.ctc_return == CTF_ERR)
		return CTF_ERR;
	return ctf_add_function(target->dict, CTF_ADD_NONROOT, &function, parameters);
}

static ctf_id_t add_reference(struct target *target, ctf_dict_t *from, ctf_id_t id,
			      const char *name)
{
	ctf_id_t inner = copy(target, from, ctf_type_reference(from, id));

	if (inner == CTF_ERR)
		return CTF_ERR;
	switch (ctf_type_kind(from, id)) {
	case CTF_K_POINTER:
		return ctf_add_pointer(target->dict, CTF_ADD_NONROOT, inner);
	case CTF_K_TYPEDEF:
		return ctf_add_typedef(target->dict, CTF_ADD_NONROOT, name, inner);
	case CTF_K_CONST:
		return ctf_add_const(target->dict, CTF_ADD_NONROOT, inner);
	case CTF_K_VOLATILE:
		return ctf_add_volatile(target->dict, CTF_ADD_NONROOT, inner);
	case CTF_K_RESTRICT:
		return ctf_add_restrict(target->dict, CTF_ADD_NONROOT, inner);
	default:
		return CTF_ERR;
	}
}

static ctf_id_t add(struct target *target, ctf_dict_t *from, ctf_id_t id)
{
	const char *name = ctf_type_name_raw(from, id);
	const int kind = ctf_type_kind(from, id);
	ctf_dict_t *to = target->dict;
	ctf_encoding_t encoding;

	if (name && !*name)
		name = NULL;
	if (lookup_unsliced(from, id) != id)
		return add_slice(target, from, id);
	switch (kind) {
	case CTF_K_INTEGER:
	case CTF_K_FLOAT:
		if (ctf_type_encoding(from, id, &encoding))
			return CTF_ERR;
		if (kind == CTF_K_FLOAT)
			return ctf_add_float(to, CTF_ADD_NONROOT, name, &encoding);
		return ctf_add_integer(to, CTF_ADD_NONROOT, name, &encoding);
	case CTF_K_STRUCT:
		return ctf_add_struct_sized(to, CTF_ADD_NONROOT, name, ctf_type_size(from, id));
	case CTF_K_UNION:
		return ctf_add_union_sized(to, CTF_ADD_NONROOT, name, ctf_type_size(from, id));
	case CTF_K_FORWARD:
		return ctf_add_forward(to, CTF_ADD_NONROOT, name,
				       ctf_type_kind_forwarded(from, id));
	case CTF_K_ENUM:
		return add_enum(to, from, id, name);
	case CTF_K_ARRAY:
		return add_array(target, from, id);
	case CTF_K_FUNCTION:
		return add_function(target, from, id);
	default:
		return add_reference(target, from, id, name);
	}
}

static ctf_id_t copy(struct target *target, ctf_dict_t *from, ctf_id_t id)
{
	const struct copy wanted = { .owner = owner_of(from, id), .origin = { from, id } };
	struct copy **known = tfind(&wanted, &target->by_origin, compare_origins), *fresh;
	const int kind = ctf_type_kind(from, id);

	if (known)
		return (*known)->id;
	fresh = kind < 0 || target->depth > LIMIT_NESTING ? NULL : malloc(sizeof(*fresh));
	if (!fresh)
		return CTF_ERR;
	*fresh = wanted;
	fresh->lacks_members = kind == CTF_K_STRUCT || kind == CTF_K_UNION;
	target->depth++;
	fresh->id = add(target, from, id);
	target->depth--;
	if (fresh->id == CTF_ERR || !tsearch(fresh, &target->by_origin, compare_origins)) {
		free(fresh);
		return CTF_ERR;
	}
	if (tsearch(fresh, &target->by_id, compare_ids))
		return fresh->id;
	tdelete(fresh, &target->by_origin, compare_origins);
	free(fresh);
	return CTF_ERR;
}

/*
 * libctf grows a struct until it holds all the bytes of each member's type, which for a bit-field
 * may end past the struct. So the member is added with a one-bit type, whose id then goes to the
 * real one.
 */
static bool add_last_bits(struct target *target, ctf_id_t to, const char *name,
			  const struct origin *slice, size_t offset)
{
	ctf_id_t whole = copy(target, slice->dict, ctf_type_reference(slice->dict, slice->id));
	const ctf_snapshot_id_t before = ctf_snapshot(target->dict);
	ctf_id_t placeholder;

	if (whole == CTF_ERR)
		return false;
	placeholder = ctf_add_slice(target->dict, CTF_ADD_NONROOT, whole,
				    &(ctf_encoding_t){ .cte_bits = 1 });
	return placeholder != CTF_ERR &&
	       ctf_add_member_offset(target->dict, to, name, placeholder, offset) == 0 &&
	       ctf_rollback(target->dict, before) == 0 &&
	       add_slice(target, slice->dict, slice->id) == placeholder;
}

/* libctf puts a struct's first member at 0, even if unnamed bits come before it. */
static bool add_empty_member(struct target *target, ctf_id_t to)
{
	ctf_id_t nothing = ctf_add_struct_sized(target->dict, CTF_ADD_NONROOT, NULL, 0);

	return nothing != CTF_ERR && ctf_add_member_offset(target->dict, to, NULL, nothing, 0) == 0;
}

static bool add_member(struct target *target, const struct copy *shell, const char *name,
		       ctf_id_t type, size_t offset)
{
	ctf_dict_t *from = shell->origin.dict;

	if (offset && !ctf_member_count(target->dict, shell->id) &&
	    !add_empty_member(target, shell->id))
		return false;
	if (lookup_unsliced(from, type) != type &&
	    offset / 8 + ctf_type_size(from, type) > (size_t)ctf_type_size(from, shell->origin.id))
		return add_last_bits(target, shell->id, name, &(struct origin){ from, type },
				     offset);
	type = copy_whole(target, from, type);
	return type != CTF_ERR &&
	       ctf_add_member_offset(target->dict, shell->id, name, type, offset) == 0;
}

static bool fill(struct target *target, struct copy *shell)
{
	/* After a failure, it goes on where it stopped. */
	int done = ctf_member_count(target->dict, shell->id);
	ctf_next_t *next = NULL;
	const char *name;
	ssize_t offset;
	ctf_id_t type;

	for (int i = 0; (offset = ctf_member_next(shell->origin.dict, shell->origin.id, &next,
						  &name, &type, 0)) >= 0;
	     i++) {
		/* The empty member that add_empty_member() has put in front is not the kernel's. */
		if (i == 0 && offset && done)
			done--;
		if (i >= done &&
		    !add_member(target, shell, name && *name ? name : NULL, type, offset)) {
			ctf_next_destroy(next);
			return false;
		}
	}
	shell->lacks_members = ctf_errno(shell->origin.dict) != ECTF_NEXT_END;
	return !shell->lacks_members;
}

static bool complete(struct target *target, ctf_id_t id)
{
	ctf_arinfo_t array;
	struct copy *found;
	bool filled;

	id = ctf_type_resolve(target->dict, id);
	while (ctf_type_kind(target->dict, id) == CTF_K_ARRAY &&
	       ctf_array_info(target->dict, id, &array) == 0)
		id = ctf_type_resolve(target->dict, array.ctr_contents);
	found = find_copy(target, id);
	if (!found || !found->lacks_members)
		return true;
	filled = fill(target, found);
	/* Whatever has not been committed is taken back when a compilation fails. */
	return ctf_update(target->dict) == 0 && filled;
}

ctf_id_t copy_type(ctf_dict_t *to, ctf_dict_t *from, ctf_id_t id)
{
	struct target *target = find_target(to) ?: add_target(to);

	if (!target)
		return CTF_ERR;
	id = copy_whole(target, from, id);
	return ctf_update(to) ? CTF_ERR : id;
}

bool copy_complete(ctf_dict_t *dict, ctf_id_t id)
{
	struct target *target = find_target(owner_of(dict, id));

	return !target || complete(target, id);
}

ctf_id_t copy_lookup(ctf_dict_t *dict, const char *name)
{
	ctf_id_t id = ctf_lookup_by_name(dict, name);
	const char *star = strchr(name, '*');
	auto_free char *base = NULL;

	if (id != CTF_ERR || !star || star == name || star[1])
		return id;
	base = strndup(name, star - name);
	if (!base)
		return id;
	id = ctf_lookup_by_name(dict, base);
	if (id == CTF_ERR || copy_origin(dict, ctf_type_resolve(dict, id)).dict == dict)
		return CTF_ERR;
	id = ctf_add_pointer(dict, CTF_ADD_NONROOT, id);
	return ctf_update(dict) ? CTF_ERR : id;
}

struct origin copy_origin(ctf_dict_t *dict, ctf_id_t id)
{
	const struct copy *found = find_copy(find_target(owner_of(dict, id)), id);

	return found ? found->origin : (struct origin){ dict, id };
}

static void keep(void *copy)
{
}

void copy_forget(const ctf_dict_t *dict)
{
	LOCK_SCOPE();
	struct target **link = &targets, *target = find_target(dict);

	if (!target)
		return;
	while (*link != target)
		link = &(*link)->next;
	*link = target->next;
	tdestroy(target->by_id, keep);
	tdestroy(target->by_origin, free);
	free(target);
}
