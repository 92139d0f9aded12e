// SPDX-License-Identifier: MIT
/*
 * A shape is what a type means for the value that a script reads, and no more. Qualifiers and
 * typedefs are no part of it, nor is the difference between long and long long.
 *
 *	unsigned long, u64	a number of 8 bytes, unsigned
 *	kuid_t			one of 4 bytes: a struct around one value is that value
 *	const struct page *	a pointer to struct page
 */
#pragma once

#include "tools/kernel/image/fields.h"

struct shape {
	uint64_t form; /* a hash of all but the two below */
	enum {
		SIGN_UNKNOWN, /* compilers differ on that of an enum */
		SIGN_UNSIGNED,
		SIGN_SIGNED
	} sign;
	uint64_t enum_tag; /* a hash too; 0 unless the value is an enum with a tag */

	unsigned int pointers; /* with which the form starts */
	bool is_word, ends_in_void, ends_in_struct;
};

struct shape shape_of_type(const struct btf_reader *btf, uint32_t id);

/* A format file has only the text of a type, so this cannot look through typedefs. */
struct shape shape_of_field(const struct event_field *field);

/*
 * With @have_one_name, `void *` is taken to equal `unsigned long`, and any pointer that is not a
 * pointer to a pointer.
 */
bool shapes_differ(struct shape a, struct shape b, bool have_one_name);

/* True if the value of a member has changed. */
bool members_differ(const struct btf_reader *old_btf, struct member old,
		    const struct btf_reader *new_btf, struct member new);

/* Plain char is unsigned since Linux 6.2, but an argument has the same bits either way. */
bool shape_is_plain_char(const struct btf_reader *btf, uint32_t id);

/* The type without its outer typedefs, and with the sign of a char, on the heap. */
char *shape_spell_bare(const struct btf_reader *btf, uint32_t id);
