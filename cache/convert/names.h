/* SPDX-License-Identifier: MIT */
/*
 * Decides which type a lookup by name finds. In each of C's four namespaces that is the first
 * definition, or the first declaration if there is no definition.
 *
 *	[3] FWD 'a'   [7] STRUCT 'a'   [9] STRUCT 'a'     "struct a" finds 7, and is ambiguous
 */
#pragma once

#include "cache/btf/check.h"

struct btf_type;

struct name_slot {
	uint32_t hash;
	uint32_t id : 30; /* 0 in a free slot */
	uint32_t defined : 1;
	uint32_t ambiguous : 1; /* there are several definitions */
};

struct names {
	const struct btf *btf;
	struct name_slot *slots;
	uint32_t mask, used;
};

/* Indexes the types that are @parsed's own. Returns 0 or -ENOMEM. */
int names_build(struct names *names, const struct parsed_btf *parsed);
void names_free(struct names *names);

/* What the name of @t, a type of @btf, finds in @names; or NULL. */
const struct name_slot *names_find(const struct names *names, const struct btf *btf,
				   const struct btf_type *t);

/*
 * Returns an array on the heap, or NULL. It has a flag for each of @parsed's own types, which is
 * true if a lookup of the type's name finds that type.
 */
bool *names_mark_found(const struct names *names, const struct parsed_btf *parsed);

/* False for a forward, an enum without enumerators, and an integer that is a bit-field. */
bool type_is_definition(const struct btf_type *t);
