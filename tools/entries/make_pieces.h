/* SPDX-License-Identifier: MIT */
/* The part of build and rebuild that makes pieces of the list of traceable functions. */
#pragma once

#include "cache/functions/maker.h"
#include "cache/source/source.h"
#include "cache/update/plan.h"
#include "tools/cli/options.h"

/* Adds to @maker the pieces of those modules of the options' kernel that are loaded now. */
int make_pieces_of_loaded(const struct options *options, struct piece_maker *maker,
			  struct error *err);

/*
 * Drops the pieces of modules whose BTF @plan has refused, since those modules may be another
 * kernel's. Prints a warning if some of the other modules have no piece.
 */
void drop_refused_pieces(const struct plan *plan, struct pieces *pieces);

/*
 * Saves the pieces of @maker in the store, or in the directory of --output. If @vmlinux is the
 * running kernel's, the store also gets the other pieces of its list. Returns an exit status. A
 * store that cannot be written is no failure, since a trace makes the pieces that it lacks.
 */
int save_pieces(const struct options *options, const struct context *context,
		const struct vmlinux *vmlinux, struct piece_maker *maker, bool afresh);
