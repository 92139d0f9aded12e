// SPDX-License-Identifier: MIT
/* How a D script reaches the arguments and the result of a function, which fbt gives it untyped. */
#pragma once

#include "cache/lookup/query/symbol.h"

struct argument {
	const char *name; /* empty if it has none */
	char *type;
	char *in_d;	     /* such as "(struct bio *)arg0"; or NULL */
	const char *why_not; /* if that is NULL */
};

struct arguments {
	VECTOR(struct argument) list;
	struct argument result; /* its type is NULL for void */
	bool is_variadic;
};

/* Fills a zeroed @out, which is to be freed in any case. Returns 0, -ENOMEM or -ERR_LIMIT. */
int arguments_of(const struct symbol *function, struct arguments *out);
void arguments_free(struct arguments *arguments);
