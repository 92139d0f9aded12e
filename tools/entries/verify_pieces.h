/* SPDX-License-Identifier: MIT */
/*
 * Compares pieces with a source: with the kernel's own list if that is the running kernel, and
 * otherwise with what its image and its modules' files give.
 */
#pragma once

#include "cache/entry/pieces.h"
#include "cache/source/source.h"
#include "cache/update/context.h"

/* Set the first three; the source is loaded. Zero the rest, and free it in any case. */
struct piece_verifier {
	struct source *source;
	const struct context *context;
	const struct pieces *of_image; /* has vmlinux's piece, if the source's image gives one */
	bool has_tried_kernel;
	struct pieces of_kernel;
	struct error why_none; /* if no piece of the last file was compared */
};

/* Counts in @compared the pieces for which the source has the same build. Fails if one differs. */
int verify_pieces(struct piece_verifier *verifier, const struct pieces *pieces, const char *path,
		  size_t *compared, struct error *err);
void piece_verifier_free(struct piece_verifier *verifier);
