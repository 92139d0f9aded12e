/* SPDX-License-Identifier: MIT */
/*
 * Makes the pieces that the running kernel's list needs and no store has, on several threads: a
 * module's from its installed file, and vmlinux's from the start of the kernel's list.
 */
#pragma once

#include "cache/functions/maker.h"
#include "cache/functions/state.h"
#include "cache/update/context.h"

struct missing_request {
	const struct kernel_list *list;
	const struct kernel_state *state;
	const struct pieces *found; /* what need not be made */
	const struct context *context;

	/* Called on this thread if a module's file is to be read. It may return NULL. */
	object_reader *(*get_reader)(void);
};

/*
 * Adds the missing pieces to @maker, and fails as soon as one cannot be made. Even then, @text has
 * what was read of the kernel's list.
 */
int missing_pieces_make(const struct missing_request *request, struct piece_maker *maker,
			struct blob *text, struct error *err);
