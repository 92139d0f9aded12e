// SPDX-License-Identifier: MIT
/*
 * A shape is what a type means for the value that a script reads, and no more. Qualifiers and
 * typedefs are no part of it, nor is the difference between long and long long.
 *
 *	unsigned long, u64	i8, unsigned
 *	kuid_t			i4, unsigned: a struct around one value is that value
 *	const struct page *	*struct page
 *	char comm[16]		[16]i1
 */
#pragma once

#include "tools/btf/reader.h"

struct shape {
	char form[128];
	enum {
		SIGN_UNKNOWN, /* compilers differ on that of an enum */
		SIGN_UNSIGNED,
		SIGN_SIGNED
	} sign;
	char enum_tag[64];
};

void shape_of_type(const struct btf_reader *btf, uint32_t id, struct shape *out);

/* @type is as a format file spells it, with its dimensions. Its typedefs cannot be looked through.
 */
void shape_of_field(const char *type, uint64_t size, bool is_signed, struct shape *out);

/* Its sign has changed with Linux 6.2, which no argument's bits have noticed. */
bool shape_is_plain_char(const struct btf_reader *btf, uint32_t id);

/* Spells the type without its outer typedefs, and with the sign of a char. False for no memory. */
bool shape_spell_bare(const struct btf_reader *btf, uint32_t id, struct error *out);

/* Under one name, `void *` may stand for an `unsigned long`, or a pointer to all but a pointer. */
bool shapes_differ(const struct shape *a, const struct shape *b, bool have_one_name);

/* True for a pointer whose type says what it is, whatever its name. */
bool shape_speaks_for_itself(const struct shape *shape);
