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

struct match {
	struct symbol symbol;
	struct member member; /* the first that meets a condition; or its name is NULL */
	const char *behind; /* the pointer from whose target the member's offset counts; or NULL */
};

struct matches {
	VECTOR(struct match) list; /* in order of name, kind and module */
	size_t helpers_left_out;
};

/*
 * Fills the zeroed @out, whose list is to be freed in any case. It leaves out types that are only
 * declared, and what the kernel generates for tracepoints, unless the pattern names that.
 */
int search_symbols(struct browser *browser, const struct conditions *conditions,
		   struct matches *out, struct error *err);
