/* SPDX-License-Identifier: MIT */
/*
 * What a script can see of one symbol, as plain values that can be compared between kernels. It
 * does not look into other named types: a change in one of those is that type's own.
 */
#pragma once

#include "cache/lookup/query/symbol.h"

#define VALUE_TEXT_SIZE 24

/* A member or an enumerator. Members of anonymous members count as the struct's own. */
struct field {
	char *name;	 /* "a.b" inside a member whose type has no name */
	char *type;	 /* NULL for an enumerator */
	uint64_t offset; /* in bits */
	uint32_t bits;	 /* 0 unless it is a bit-field */
	int64_t size;
	struct enumerator enumerator;
};

struct outline {
	int64_t size; /* -1 if it has none */
	char *type;   /* of a typedef, a variable or a function; otherwise NULL */
	VECTOR(struct field) fields;
};

/* Fills a zeroed @out. Returns 0, -ENOMEM, or -ERR_LIMIT for a type that goes on without end. */
int outline_make(const struct symbol *symbol, struct outline *out);
void outline_free(struct outline *outline);

/* Equal for symbols with equal outlines, in either form of a unit. */
int outline_fingerprint(const struct symbol *symbol, struct hash *out);

/* False for an enumerator that a stored form would lack. */
bool enumerator_fits_ctf(const struct enumerator *enumerator, int64_t enum_size);
char *enumerator_format(char out[VALUE_TEXT_SIZE], const struct enumerator *enumerator);

/* Fails with the message for a @code that making an outline or a declarator of @name has given. */
int outline_explain(int code, const char *name, struct error *err);
