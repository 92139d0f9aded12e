/* SPDX-License-Identifier: MIT */
/*
 * From pieces to the list of traceable functions, and back. Both ways fail unless the list has as
 * many lines as ftrace counts.
 */
#pragma once

#include "cache/functions/state.h"

/* @pieces has one for vmlinux and for each module of @state. Free the zeroed @out in any case. */
int pieces_join(const struct pieces *pieces, const struct kernel_state *state, struct blob *out,
		struct error *err);

/* Adds to @out the pieces of vmlinux and of each module of @state that has a build-id. */
int pieces_split(const struct blob *text, const struct kernel_state *state, struct pieces *out,
		 struct error *err);

/* Adds vmlinux's piece, given the kernel's list at least as far as the first module. */
int pieces_add_vmlinux(struct pieces *pieces, const struct blob *text, struct error *err);
