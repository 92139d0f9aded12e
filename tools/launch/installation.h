// SPDX-License-Identifier: MIT
/* The installed files that the front brings into root's programs. */
#pragma once

#include "tools/launch/front.h"

/*
 * Fails if one that is needed is missing or damaged, or if anybody but root could change what
 * those programs load through the front and @links.
 */
int installation_check(const struct front *front, const struct links *links, struct error *err);

/* The latest root_time_of_change() among them. */
int64_t installation_time_of_change(const char *root);

int installation_sync(const char *root, struct error *err);
