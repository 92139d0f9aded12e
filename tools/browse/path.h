/* SPDX-License-Identifier: MIT */
/*
 * Follows a path of members, such as ".bi_iter.bi_sector" or "->mm->pgd". The two marks are alike.
 */
#pragma once

#include "tools/browse/browser.h"
#include "tools/browse/walk.h"

struct destination {
	const char *rest; /* of the path */
	struct symbol
		container;    /* what the offset counts from: the last type that was pointed to */
	struct member member; /* a type of the container's BTF */

	/*
	 * The symbol whose outline (outline.h) has the last member that was asked for, and its name
	 * there. Both are set even if it lacks that member. The name is empty if the path has come
	 * to something that has no members.
	 */
	struct symbol owner;
	char field[WALK_PATH_SIZE];
};

/* @start is a type or a variable. */
int path_start(struct browser *browser, const struct symbol *start, const char *path,
	       struct destination *out, struct error *err);

/*
 * Goes on to the next member, past any indexes. Returns 1, or 0 at the end of the path. An unknown
 * member is -ENOENT, with a hint.
 */
int path_next(struct browser *browser, struct destination *place, struct error *err);

/* Both of those, to the end. */
int path_follow(struct browser *browser, const struct symbol *start, const char *path,
		struct destination *out, struct error *err);

/*
 * Gives each of the @symbols a ->way that stands for where @path leads from it. Two that are
 * defined alike then have one fingerprint only if the path is alike too.
 */
void path_tell_apart(struct browser *browser, symbol_list *symbols, const char *path);
