/* SPDX-License-Identifier: MIT */
/* How a D script reaches the arguments of a function or a tracepoint, which it gets as integers. */
#pragma once

#include "cache/browse/symbol.h"

struct argument {
	const char *name; /* empty if it has none */
	uint32_t id;	  /* of its type */
	char *type;
	char *in_d;	    /* such as "(struct bio *)arg0"; NULL if nothing reaches it */
	const char *remark; /* why not, or why the cast is not to its own type; or NULL */
	const char *member; /* what the cast gives, of a struct that is passed by value; or NULL */
};

struct arguments {
	VECTOR(struct argument) list;
	struct argument result; /* its type is NULL for void */
	bool is_variadic;
	const char *why_no_fbt; /* what about the prototype leaves it to rawfbt; or NULL */
};

/* Fills a zeroed @out, which is to be freed in any case. Returns 0, -ENOMEM or -ERR_LIMIT. */
int arguments_of(const struct symbol *symbol, struct arguments *out);
void arguments_free(struct arguments *arguments);

/* True if D can write @name as an identifier. */
bool is_identifier(const char *name);
