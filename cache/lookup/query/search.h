/* SPDX-License-Identifier: MIT */
/* Lists the symbols that meet some conditions, across vmlinux and all modules. */
#pragma once

#include "cache/lookup/query/symbol.h"

/* All that are set must hold. */
struct conditions {
	const char *pattern; /* a shell glob for the name; it may start with a tag or "module`" */
	unsigned int kinds;  /* 0 for any */
	const char *member;  /* a glob for the name of a member */
	const char *uses; /* a type that it contains, points to, takes or returns; with stars, only
			     by pointer */
};

struct match {
	struct symbol symbol;
	struct member
		member; /* the first that meets a condition; its name is NULL if none had to */
};

typedef VECTOR(struct match) match_list;

/* In order of name, kind and module. Types that are only declared are left out. */
int search_symbols(struct browser *browser, const struct conditions *conditions, match_list *out,
		   struct error *err);
