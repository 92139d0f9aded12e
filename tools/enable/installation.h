// SPDX-License-Identifier: MIT
/* The installed files that the front brings into root's programs. */
#pragma once

#include "tools/enable/front.h"

/*
 * Fails if one that is needed is missing or damaged, or if anybody but root could change what
 * those programs load through the front and @links.
 */
int installation_check(const struct front *front, const struct links *links, struct error *err);

/* Of the bytes that a trial depends on: those files, the real libdtrace and the packaged DTrace. */
uint64_t installation_hash(const struct front *front);

int installation_sync(const char *root, struct error *err);
