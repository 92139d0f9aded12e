/* SPDX-License-Identifier: MIT */
/*
 * What a script can see of one symbol, as numbers that can be compared between kernels, whichever
 * compiler built each. It does not look into other types that have names: a change in one of those
 * is that type's own. The outline of struct a { int x; struct { char c; } in; struct b *p; } is:
 *
 *	size 16		field	offset	size	shape: a hash of
 *			x	0	4	int
 *			in	4	1	a struct without a name
 *			in.c	4	1	char
 *			p	8	8	a pointer to struct b, whatever is in that
 */
#pragma once

#include "tools/kernel/btf/symbol.h"

/* What a comparison must ignore, because one of the two kernels does not record it. */
enum ignored {
	IGNORE_ENUM_SIGNS = 1,
	IGNORE_DIMENSIONS = 2, /* pahole writes a[2][3] as a[6] */
	IGNORE_BEYOND_CTF = 4, /* wide enumerators, and the typedefs of full-width bit-fields */
};

/* A member or an enumerator. Those of a body (walk.h) are named by their path. */
struct field {
	char *name;
	uint64_t shape; /* equal for equal types and widths, or for equal values */
	struct member member;
	int64_t size;
	struct enumerator enumerator; /* its name is NULL for a member */
};

struct outline {
	struct symbol symbol;
	int64_t size;	/* -1 if it has none */
	uint64_t shape; /* of its type, without its body */
	VECTOR(struct field) fields;
	VECTOR(const struct field *) by_name;
	uint64_t fingerprint; /* of all that */
};

/* What @btf, a vmlinux, does not record. */
unsigned int outline_must_ignore(const struct btf_reader *btf);

/* Both return 0, or -ERR_LIMIT for a type that goes on without end. */
int outline_make(const struct symbol *symbol, unsigned int ignored, struct outline *out);
int outline_fingerprint(const struct symbol *symbol, unsigned int ignored, uint64_t *out);
void outline_free(struct outline *outline);

/* A field without a name for the value of @member, whose typedefs are looked through. */
int outline_value(const struct btf_reader *btf, struct member member, unsigned int ignored,
		  struct field *out);

const struct field *outline_find_field(const struct outline *outline, const char *name);

/* False for an enumerator that an entry would lack. */
bool enumerator_fits_ctf(const struct enumerator *enumerator, const struct btf_type *its_enum);

/* For a type of @name whose outline, walk or declarator would never end. */
#define fail_too_large(err, name) fail(err, ERR_LIMIT, "%s: too large to print", name)
