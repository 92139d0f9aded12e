// SPDX-License-Identifier: MIT
/*
 * Our position in the loader's configuration: as late as can be, and still before the system's
 * directory. So a directory that somebody adds later usually comes before the front, and a
 * libdtrace there is found as it would be without us.
 *
 *   libc.conf                            /usr/local/lib
 *   x86_64-linux-gnu-~dtrace-cache.conf  our directory
 *   x86_64-linux-gnu.conf                /usr/local/lib/x86_64-linux-gnu   gets the first link
 *                                        /usr/lib/x86_64-linux-gnu         the system's
 *   ldconfig's own directories           /usr/lib
 *
 * A tilde sorts last. If no file in CONF_DIR leads to the system's directory, as on Enterprise
 * Linux, ours is ~dtrace-cache.conf.
 */
#pragma once

#include "cache/base/error.h"
#include "tools/cli/name_list.h"

#define CONF_DIR "/etc/ld.so.conf.d"
#define CONF_SUFFIX "~dtrace-cache.conf"

struct position {
	char name[NAME_MAX + 1]; /* that our file in CONF_DIR should have */
	/* What ldconfig searches before and after our directory, or would if it existed: */
	name_list earlier_dirs, later_dirs;
};

/* All directories are inside @root. Free the zeroed @out in any case. */
int position_find(const char *root, const char *system_dir, struct position *out,
		  struct error *err);
void position_free(struct position *position);
