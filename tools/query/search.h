/* SPDX-License-Identifier: MIT */
/* Lists the symbols that meet some conditions, across vmlinux and all modules. */
#pragma once

#include "tools/kernel/model.h"

/* All that are set must hold. */
struct conditions {
	const char *pattern; /* a shell glob for the name; it may start with a tag or "module`" */
	unsigned int kinds;  /* 0 for any */
	const char *member;  /* a glob for the name of a member */
	const char *uses;    /* a type that it contains, points to, takes or returns */
};

/* A symbol has one match for each member that meets a condition, or else one without a member. */
struct match {
	struct symbol symbol;
	struct member member; /* its name may be NULL */
	const char *behind; /* the pointer from whose target the member's offset counts; or NULL */
	size_t serial;	    /* which keeps one symbol's members in their order */
};

struct matches {
	VECTOR(struct match) list; /* in order of name, kind and module */
	size_t helpers_left_out;
};

/*
 * Fills the zeroed @out, whose list is to be freed in any case. It leaves out types that are only
 * declared, and what the kernel generates for tracepoints, unless the pattern names that.
 */
int search_symbols(struct kernel *kernel, const struct conditions *conditions, struct matches *out,
		   struct error *err);
