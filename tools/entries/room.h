// SPDX-License-Identifier: MIT
/* Whether a store that may be written has room for an entry. */
#pragma once

#include "cache/source/source.h"
#include "cache/update/context.h"

/*
 * Converts the loaded @source in memory, and gives -ENOSPC if the result would not fit into @store.
 * A writer first removes the @leftovers of others, so those bytes count as free. Writes nothing.
 */
int room_check(const struct context *context, const struct store *store, struct source *source,
	       uint64_t leftovers, struct error *err);
