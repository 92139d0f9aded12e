// SPDX-License-Identifier: MIT
#include "libdtrace/adapter/compare.h"

#include <string.h>

#include "cache/lookup/lookup.h"
#include "libdtrace/adapter/copy.h"
#include "libdtrace/adapter/handle.h"

/* The type without its typedefs and qualifiers; for a copy, the kernel's own. */
static struct origin resolve(ctf_dict_t *dict, ctf_id_t id)
{
	return copy_origin(dict, ctf_type_resolve(dict, id));
}

static bool is_kernel_type(struct origin type)
{
	return handle_of_dict(type.dict);
}

static bool both_are(int kind, struct origin a, struct origin b)
{
	return ctf_type_kind(a.dict, a.id) == kind && ctf_type_kind(b.dict, b.id) == kind;
}

static struct origin target_of(struct origin pointer)
{
	return resolve(pointer.dict, ctf_type_reference(pointer.dict, pointer.id));
}

static const char *tag_of(struct origin type)
{
	return ctf_type_name_raw(type.dict, lookup_unsliced(type.dict, type.id)) ?: "";
}

/* True for two of the kernel's structs, unions or enums of one name, be they only declared. */
static bool have_same_tag(struct origin a, struct origin b)
{
	const int kind = ctf_type_kind_forwarded(a.dict, a.id);

	return (kind == CTF_K_STRUCT || kind == CTF_K_UNION || kind == CTF_K_ENUM) &&
	       kind == ctf_type_kind_forwarded(b.dict, b.id) && *tag_of(a) &&
	       strcmp(tag_of(a), tag_of(b)) == 0 && is_kernel_type(a) && is_kernel_type(b);
}

static bool is_unsigned_byte_to_dtrace(struct origin type)
{
	ctf_encoding_t encoding;

	return ctf_type_encoding(type.dict, type.id, &encoding) == 0 && encoding.cte_bits == 8 &&
	       encoding.cte_format & CTF_INT_CHAR &&
	       (!(encoding.cte_format & CTF_INT_SIGNED) || is_kernel_type(type));
}

static bool are_compatible(struct origin a, struct origin b);

static bool arrays_agree(struct origin a, struct origin b)
{
	ctf_arinfo_t left, right;

	return ctf_array_info(a.dict, a.id, &left) == 0 &&
	       ctf_array_info(b.dict, b.id, &right) == 0 && left.ctr_nelems == right.ctr_nelems &&
	       ctf_type_compat(a.dict, left.ctr_index, b.dict, right.ctr_index) > 0 &&
	       are_compatible(resolve(a.dict, left.ctr_contents),
			      resolve(b.dict, right.ctr_contents));
}

/*
 * To libctf a function's type is compatible only with itself. But each module that uses a struct
 * which vmlinux lacks has its own copy, and so its own types for the functions in it.
 */
static bool modules_functions_agree(struct origin a, struct origin b)
{
	auto_free ctf_id_t *ids = NULL;
	ctf_funcinfo_t left, right;
	uint32_t count;

	if ((ctf_type_isparent(a.dict, a.id) && ctf_type_isparent(b.dict, b.id)) ||
	    ctf_func_type_info(a.dict, a.id, &left) || ctf_func_type_info(b.dict, b.id, &right) ||
	    left.ctc_argc != right.ctc_argc || left.ctc_flags != right.ctc_flags)
		return false;
	count = left.ctc_argc;
	ids = calloc(2 * (size_t)count + 1, sizeof(*ids));
	if (!ids || ctf_func_type_args(a.dict, a.id, count, ids) ||
	    ctf_func_type_args(b.dict, b.id, count, ids + count))
		return false;
	for (uint32_t i = 0; i < count; i++) {
		if (!are_compatible(resolve(a.dict, ids[i]), resolve(b.dict, ids[count + i])))
			return false;
	}
	return are_compatible(resolve(a.dict, left.ctc_return), resolve(b.dict, right.ctc_return));
}

static bool are_compatible(struct origin a, struct origin b)
{
	while (both_are(CTF_K_POINTER, a, b)) {
		a = target_of(a);
		b = target_of(b);
	}
	if (both_are(CTF_K_ARRAY, a, b))
		return arrays_agree(a, b);
	if (!is_kernel_type(a) && !is_kernel_type(b))
		return false;
	if (ctf_type_compat(a.dict, a.id, b.dict, b.id) > 0 || have_same_tag(a, b))
		return true;
	if (both_are(CTF_K_FUNCTION, a, b))
		return is_kernel_type(a) && is_kernel_type(b) && modules_functions_agree(a, b);
	if (both_are(CTF_K_ENUM, a, b))
		return strcmp(tag_of(a), tag_of(b)) == 0;
	return both_are(CTF_K_INTEGER, a, b) && is_unsigned_byte_to_dtrace(a) &&
	       is_unsigned_byte_to_dtrace(b);
}

int compare_compatible(ctf_dict_t *left, ctf_id_t left_id, ctf_dict_t *right, ctf_id_t right_id)
{
	const int answer = ctf_type_compat(left, left_id, right, right_id);

	if (answer)
		return answer;
	return are_compatible(resolve(left, left_id), resolve(right, right_id));
}

/* DTrace makes a new pointer each time that it finds none, and may make it of the bare type. */
static bool are_the_same(struct origin a, struct origin b)
{
	while (both_are(CTF_K_POINTER, a, b)) {
		a = target_of(a);
		b = target_of(b);
	}
	return is_kernel_type(a) &&
	       (ctf_type_cmp(a.dict, a.id, b.dict, b.id) == 0 || have_same_tag(a, b));
}

int compare_identity(ctf_dict_t *left, ctf_id_t left_id, ctf_dict_t *right, ctf_id_t right_id)
{
	const int order = ctf_type_cmp(left, left_id, right, right_id);

	if (order && are_the_same(copy_origin(left, left_id), copy_origin(right, right_id)))
		return 0;
	return order;
}
