/* SPDX-License-Identifier: MIT */
/*
 * What C needs, beyond the members, to give a type the kernel's layout.
 *
 * BTF has offsets and sizes, but not the attributes that led to them. A struct whose members are
 * not aligned is printed as packed, and a gap that a compiler would not leave by itself gets a
 * filler. No alignment is ever raised, so a struct may take the types of its members from another
 * header. All positions are in bits, from the start of the struct or union.
 *
 *	struct a {
 *		int x;			offset 0
 *		char a_gap_1[60];	the filler
 *		int y;			offset 64, from an attribute that the BTF lacks
 *	};
 */
#pragma once

#include "tools/kernel/btf/reader.h"

/* Set the reader, and zero the rest. */
struct layouts {
	const struct btf_reader *btf;
	uint8_t *alignments; /* in bytes, by id; 0 until it is known */
	int status;	     /* -ERR_LIMIT for a type that contains itself */
};

/* Of one struct or union, as it is printed. */
struct layout {
	bool is_packed;
	uint32_t alignment; /* in bytes */
};

struct layout layout_of(struct layouts *layouts, const struct btf_type *composite);
void layouts_free(struct layouts *layouts);

/* Where a compiler puts @member, if those before it end at @end. */
uint64_t layout_place(struct layouts *layouts, struct layout layout, const struct member *member,
		      uint64_t end);

/* The size that a compiler gives the whole, if its members end at @end. */
uint64_t layout_size(const struct layouts *layouts, struct layout layout, uint64_t end);

/* What gives an enum its size, such as " __attribute__((packed))"; or "". */
const char *layout_enum_attribute(const struct btf_reader *btf, const struct btf_type *t);
