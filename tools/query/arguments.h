/* SPDX-License-Identifier: MIT */
/* How a D script reaches the arguments of a function or a tracepoint, which it gets as integers. */
#pragma once

#include "tools/kernel/btf/declarator.h"
#include "tools/kernel/btf/symbol.h"

#define D_ARGUMENTS 10
#define PAST_D_ARGUMENTS "D has only arg0 to arg9"

struct argument {
	const char *name; /* empty if it has none */
	char *type;
	char *cast;	    /* the type that D gives it; or NULL */
	char *in_d;	    /* such as "(struct bio *)arg0"; NULL if nothing reaches it */
	char *variable;	    /* that a printed clause puts it in; or NULL */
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

/*
 * Casts arg@index to the declarator @d of @owner's module, or to the type @plain if D cannot spell
 * that. Both return 0, -ENOMEM or -ERR_LIMIT.
 */
int argument_cast(const struct symbol *owner, const struct declarator *d, const char *plain,
		  unsigned int index, struct argument *out);
int argument_cast_to(const char *type, unsigned int index, struct argument *out);

/* True if D can write @name as an identifier. */
bool is_identifier(const char *name);

/* The same for the name of a probe or a module, which may start with a digit. */
bool is_plain_name(const char *name);
