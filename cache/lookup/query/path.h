/* SPDX-License-Identifier: MIT */
/*
 * Follows a path of members, such as ".bi_iter.bi_sector" or "->mm->pgd". The two marks are alike.
 */
#pragma once

#include "cache/lookup/query/symbol.h"

struct destination {
	struct symbol container; /* the struct or union that the offset counts from: the last one
				    pointed to */
	struct member member;	 /* a type of the container's BTF */
};

/* @start is a type or a variable. An unknown member is -ENOENT, with the nearest names. */
int path_follow(struct browser *browser, const struct symbol *start, const char *path,
		struct destination *out, struct error *err);
