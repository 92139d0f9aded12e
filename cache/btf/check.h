/* SPDX-License-Identifier: MIT */
/*
 * Checks raw BTF before libbpf sees it. libbpf 1.1 checks neither type references nor string
 * offsets and ignores the top bits of a kind; later versions check, but print instead of telling
 * the caller why. BTF that passes can be followed without further bounds checks.
 */
#pragma once

#include "cache/btf/header.h"

struct btf;

/*
 * Checked BTF, as libbpf holds it. A module's ids go on where those of vmlinux end:
 *
 *	1 ... vmlinux's types ... | first_id ... the module's own types ... | end_id
 *
 * A record of a kind that we do not know has that kind in ->kinds, and so has a prototype that
 * refers to such a record. No type that goes into CTF refers to either.
 */
struct parsed_btf {
	struct btf *btf;
	const char *strings; /* of vmlinux, against which a module's names are checked */
	struct btf_extent extent;
	uint32_t first_id, end_id; /* its own types: those of a base come before */
	uint8_t *kinds;		   /* the kind of each of its own types */
	uint32_t *data_ids;	   /* own ids without FUNC and FUNC_PROTO; ends with 0 */
	uint32_t pointer_size;
	uint32_t name_count;	/* how often a type, member, enumerator or variable is named */
	bool needs_simplifying; /* it has records that libbpf cannot step over */
	bool has_partial_ints;	/* bit-fields of the old kind, whose width is in the integer */
};

static inline uint32_t parsed_kind(const struct parsed_btf *parsed, uint32_t id)
{
	return parsed->kinds[id - parsed->first_id];
}

#define for_each_data_id(id, parsed) \
	for (uint32_t next_ = 0, id; ((id) = (parsed)->data_ids[next_]); next_++)

/*
 * Checks @data, and fills all of @out except ->btf and ->data_ids. ->strings points into @data.
 * @base is the parsed vmlinux, or NULL if @data is vmlinux.
 */
int btf_check(const uint8_t *data, size_t size, const struct parsed_btf *base, const char *file,
	      struct parsed_btf *out, struct error *err);

/*
 * True if an integer of this name and size is C's long, which on Linux has the size of a pointer.
 */
bool btf_is_long(const char *name, uint32_t size);
