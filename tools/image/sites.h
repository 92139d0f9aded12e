// SPDX-License-Identifier: MIT
/*
 * vmlinux's lines of the list of traceable functions, worked out from its image.
 *
 * The image has a table of the sites that ftrace can patch. The kernel sorts them, drops those in
 * the code that it frees after booting, and names each by the nearest symbol before it.
 */
#pragma once

#include "tools/image/kallsyms.h"

/* Adds them to @lines. A kernel without ftrace has none. */
int sites_list(const struct memory *memory, const struct kallsyms *symbols, const char *path,
	       struct blob *lines, struct error *err);
