/* SPDX-License-Identifier: MIT */
/*
 * The pieces that the stores hold for one kernel.
 *
 * A writable store has one file for each kernel, with the latest piece of each module. A writer
 * replaces it by a larger one. Writers take no lock: if two collide, the pieces of one are simply
 * made again later. Packagers may ship several files for a kernel.
 */
#pragma once

#include "cache/entry/pieces.h"
#include "cache/update/context.h"

/* In the order in which they are searched. */
typedef VECTOR(struct pieces) stored_pieces;

/* A file that cannot be used is logged and passed over, so nothing here fails. */
void stored_pieces_load(stored_pieces *out, const struct context *context,
			const struct build_id *kernel);
void stored_pieces_free(stored_pieces *stored);
const struct piece *stored_pieces_find(const stored_pieces *stored, const struct piece_id *id);

enum save_mode {
	SAVE_MISSING,	/* only pieces that no store has; a stored one may come from the kernel */
	SAVE_DIFFERENT, /* also pieces that a store has with other lines */
};

/* Adds @pieces to the writable store, and keeps that under its cap. A failure is only logged. */
void stored_pieces_save(const struct context *context, const struct pieces *pieces,
			enum save_mode mode);

/*
 * Writes a file of just @pieces into @dir, which is no store. With @as_add_on, its name includes
 * its checksum.
 */
int pieces_write_into(const char *dir, const struct pieces *pieces, bool as_add_on,
		      struct error *err);
