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

#include "tools/kernel/btf/reader.h"
#include "tools/cli/strbuf.h"

struct shape {
	struct strbuf form; /* the second column above, without the sign */
	enum {
		SIGN_UNKNOWN, /* compilers differ on that of an enum */
		SIGN_UNSIGNED,
		SIGN_SIGNED
	} sign;
	struct strbuf enum_tag; /* empty unless the value is an enum with a tag */
};

/*
 * Both overwrite @out, which is zeroed or holds an earlier shape, and return 0 or -ENOMEM. The
 * second takes @type as a format file spells it, with its dimensions, and cannot look through
 * typedefs.
 */
int shape_of_type(const struct btf_reader *btf, uint32_t id, struct shape *out);
int shape_of_field(const char *type, uint64_t size, bool is_signed, struct shape *out);
void shape_free(struct shape *shape);

static inline bool shape_is_tagged_enum(const struct shape *shape)
{
	return strbuf_length(&shape->enum_tag) != 0;
}

/* The size of an integer, such as "4": its form without the first letter. */
const char *shape_size_text(const struct shape *shape);

/* Plain char is unsigned since Linux 6.2, but an argument has the same bits either way. */
bool shape_is_plain_char(const struct btf_reader *btf, uint32_t id);

/* Adds the type without its outer typedefs, and with the sign of a char. */
void shape_spell_bare(const struct btf_reader *btf, uint32_t id, struct strbuf *out);

/*
 * With @have_one_name, `void *` is taken to equal `unsigned long`, and any pointer that is not a
 * pointer to a pointer.
 */
bool shapes_differ(const struct shape *a, const struct shape *b, bool have_one_name);

/* The type of such a value says what it is, so a new name for it changes nothing. */
bool shape_is_struct_pointer(const struct shape *shape);
