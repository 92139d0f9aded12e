// SPDX-License-Identifier: MIT
/* What may keep a file out of a store that can be written. Nothing here writes. */
#pragma once

#include "cache/source/source.h"
#include "cache/update/context.h"

/* A writer first removes the @leftovers of others, so both count those bytes as free. */
int room_check_not_full(const struct store *store, uint64_t leftovers, struct error *err);

/* Converts the loaded @source in memory, to learn the size of its entry. */
int room_check_entry(const struct context *context, const struct store *store,
		     struct source *source, uint64_t leftovers, struct error *err);
