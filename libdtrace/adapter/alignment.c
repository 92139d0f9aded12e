// SPDX-License-Identifier: MIT
#include "libdtrace/adapter/alignment.h"

#include <sys/param.h>

#include "cache/lookup/lookup.h"
#include "libdtrace/adapter/copy.h"
#include "libdtrace/adapter/handle.h"

#define MAX_RECORD_ALIGNMENT 8

ssize_t alignment_of_record(ctf_dict_t *dict, ctf_id_t id)
{
	const ssize_t alignment = ctf_type_align(dict, id);

	if (!handle_serves(dict))
		return alignment;
	/* DTrace aborts on an alignment that is unknown. It is refused the size in any case. */
	return alignment < 0 ? 1 : MIN(alignment, MAX_RECORD_ALIGNMENT);
}

/* The type without its typedefs, qualifiers and array dimensions. */
static ctf_id_t element_of(ctf_dict_t *dict, ctf_id_t id)
{
	ctf_arinfo_t array;

	id = ctf_type_resolve(dict, id);
	while (ctf_type_kind(dict, id) == CTF_K_ARRAY && ctf_array_info(dict, id, &array) == 0)
		id = ctf_type_resolve(dict, array.ctr_contents);
	return id;
}

static bool is_composite(ctf_dict_t *dict, ctf_id_t id)
{
	return ctf_type_kind(dict, id) == CTF_K_STRUCT || ctf_type_kind(dict, id) == CTF_K_UNION;
}

/* BTF does not say what is packed, but a member or a size that is out of step shows it. */
static ssize_t infer(ctf_dict_t *dict, ctf_id_t id)
{
	ssize_t widest = 1, offset;
	ctf_next_t *next = NULL;
	bool is_packed = false;
	const char *name;
	ctf_id_t member;

	id = element_of(dict, id);
	if (!is_composite(dict, id))
		return MAX(ctf_type_align(dict, id), 1);
	while ((offset = ctf_member_next(dict, id, &next, &name, &member, 0)) >= 0) {
		const bool is_bitfield = lookup_is_bitfield(dict, member);
		const ssize_t alignment =
			infer(dict, is_bitfield ? lookup_unsliced(dict, member) : member);

		widest = MAX(widest, alignment);
		is_packed |= !is_bitfield && offset % (8 * alignment);
	}
	return is_packed || ctf_type_size(dict, id) % widest ? 1 : widest;
}

/* What DTrace finds by itself. It is the least that we give, since infer() can be fooled. */
static ssize_t by_first_member(ctf_dict_t *dict, ctf_id_t id)
{
	ctf_next_t *next = NULL;
	const char *name;
	ctf_id_t member;

	id = element_of(dict, id);
	if (!is_composite(dict, id) || ctf_member_next(dict, id, &next, &name, &member, 0) < 0)
		return ctf_type_align(dict, id);
	ctf_next_destroy(next);
	return by_first_member(dict, member);
}

/* The byte after the last member, which may be a bit-field. */
static size_t end_of_members(ctf_dict_t *dict, ctf_id_t holder)
{
	ctf_encoding_t encoding;
	ctf_next_t *next = NULL;
	size_t end = 0;
	const char *name;
	ctf_id_t member;
	ssize_t offset;

	while ((offset = ctf_member_next(dict, holder, &next, &name, &member, 0)) >= 0) {
		member = ctf_type_resolve(dict, member);
		if (ctf_type_encoding(dict, member, &encoding) == 0 && encoding.cte_bits)
			end = offset + encoding.cte_bits;
		else
			end = offset + 8 * ctf_type_size(dict, member);
	}
	return howmany(end, 8);
}

int alignment_add_member(ctf_dict_t *dict, ctf_id_t holder, const char *name, ctf_id_t type)
{
	const struct origin origin = copy_origin(dict, element_of(dict, type));
	ssize_t alignment, least;
	size_t offset;

	if (!handle_of_dict(origin.dict) || ctf_type_kind(dict, holder) != CTF_K_STRUCT)
		return ctf_add_member(dict, holder, name, type);
	alignment = infer(origin.dict, origin.id);
	least = by_first_member(origin.dict, origin.id);
	alignment = MAX(alignment, least);
	if (alignment >= ctf_type_align(dict, type))
		return ctf_add_member(dict, holder, name, type);
	offset = end_of_members(dict, holder);
	return ctf_add_member_offset(dict, holder, name, type, 8 * roundup(offset, alignment));
}
