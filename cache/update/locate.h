/* SPDX-License-Identifier: MIT */
/*
 * Maps what the stores hold for a kernel into its set. Only reads. A file that cannot be used is
 * logged and passed over, so nothing here fails.
 */
#pragma once

#include "cache/entry/set.h"
#include "cache/update/context.h"

/* Maps the first usable entry. If there is none, says why in @miss and returns false. */
bool locate_base(struct entry_set *set, const struct context *context, struct error *miss);

/* Maps every entry and add-on that is not in the set yet. Logs to @log, not to the context's. */
void locate_all(struct entry_set *set, const struct context *context, const struct log *log);
