/* SPDX-License-Identifier: MIT */
/*
 * Compares pieces with a source: with the kernel's own list if that is the running kernel, and
 * otherwise with what its modules' files give.
 */
#pragma once

#include "cache/entry/pieces.h"
#include "cache/source/source.h"
#include "cache/update/context.h"

/*
 * Counts in @compared the pieces for which the loaded @source has the same build. It has none if
 * its BTF is bare, or if this user may not read the kernel's list. Fails if one differs.
 */
int verify_pieces(const struct pieces *pieces, const char *path, struct source *source,
		  const struct context *context, size_t *compared, struct error *err);
