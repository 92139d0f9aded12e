// SPDX-License-Identifier: MIT
/*
 * Our position in the loader's configuration: as late as can be, and still before the system's
 * libdtrace. Any other libdtrace that would win over that one then wins over the front too.
 *
 *   libc.conf                            /usr/local/lib
 *   x86_64-linux-gnu-~dtrace-cache.conf  our directory
 *   x86_64-linux-gnu.conf                /usr/local/lib/x86_64-linux-gnu   (overtaken)
 *                                        /lib/x86_64-linux-gnu             (the system's)
 *
 * A tilde sorts last. If no file names the system's directory, ours is ~dtrace-cache.conf, and
 * overtakes only what /etc/ld.so.conf itself names.
 *
 * A libdtrace in an overtaken directory is reached through a link beside the front, so its $ORIGIN
 * is the front's directory.
 */
#pragma once

#include <stddef.h>

#include "cache/base/error.h"

#define CONF_DIR "/etc/ld.so.conf.d"
#define CONF_SUFFIX "~dtrace-cache.conf"

struct position {
	char name[NAME_MAX + 1]; /* that our file in CONF_DIR should have */
	char *overtaken;	 /* directories as an argz vector, which the caller frees */
	size_t overtaken_size;
};

/* Both directories are inside the system below @root. @out is zeroed, or from an earlier call. */
int position_find(const char *root, const char *system_dir, struct position *out,
		  struct error *err);
