/* SPDX-License-Identifier: MIT */
/*
 * Follows a path of members, in which "." and "->" mean the same. The destination is where it has
 * arrived. From struct task_struct:
 *
 *	path		member		container		owner			field
 *	.se.vruntime	vruntime	struct task_struct	struct sched_entity	vruntime
 *	->mm->pgd	pgd		struct mm_struct	struct mm_struct	pgd
 */
#pragma once

#include "tools/kernel/btf/walk.h"
#include "tools/kernel/model.h"

struct destination {
	const char *rest;	 /* of the path */
	struct symbol container; /* the offset counts from it: the last type pointed to */
	struct member member;	 /* a type of the container's BTF */

	/*
	 * The symbol whose outline (outline.h) has the last member that was asked for, and its name
	 * there. Both are set even if it lacks that member. The name is empty if the path has come
	 * to something that has no members.
	 */
	struct symbol owner;
	char field[WALK_PATH_SIZE];
};

/* @start is a type or a variable. */
int path_start(struct kernel *kernel, const struct symbol *start, const char *path,
	       struct destination *out, struct error *err);

/*
 * Goes on to the next member, past any indexes. Returns 1, or 0 at the end of the path. An unknown
 * member is -ENOENT, with a hint.
 */
int path_next(struct kernel *kernel, struct destination *place, struct error *err);

/* Both of those, to the end. */
int path_follow(struct kernel *kernel, const struct symbol *start, const char *path,
		struct destination *out, struct error *err);

/*
 * Sets the ->path_hash of each symbol from the types and offsets along @path. It is part of the
 * fingerprint, so two equal definitions then differ if the path leads to different things.
 */
void path_hash_each(struct kernel *kernel, symbol_list *symbols, const char *path);
