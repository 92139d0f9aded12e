// SPDX-License-Identifier: MIT
/* The stores and their catalogue, for the verbs that work even while the cache is off. */
#pragma once

#include "cache/upkeep/catalog.h"
#include "tools/cli/options.h"

/* Both print what is wrong, and return an exit status. One bad store leaves the others usable. */
int open_stores(const struct options *options, struct stores *stores);
int read_catalog(struct catalog *catalog, const struct stores *stores);
