/* SPDX-License-Identifier: MIT */
/*
 * Compares pieces with a source: with the kernel's own list if that is the running kernel, and
 * otherwise with what its modules' files give.
 */
#pragma once

#include "cache/entry/pieces.h"
#include "cache/source/source.h"
#include "cache/update/context.h"

/* Set the source, which is loaded, and the context. Zero the rest, and free it in any case. */
struct piece_verifier {
	struct source *source;
	const struct context *context;
	bool has_tried_kernel;
	struct pieces of_kernel;
	struct error why_none; /* if no piece of the last file was compared */
};

/* Counts in @compared the pieces for which the source has the same build. Fails if one differs. */
int verify_pieces(struct piece_verifier *verifier, const struct pieces *pieces, const char *path,
		  size_t *compared, struct error *err);
void piece_verifier_free(struct piece_verifier *verifier);
