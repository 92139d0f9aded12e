// SPDX-License-Identifier: MIT
/*
 * The links by which the loader finds the real libdtrace. The front needs it under a second name,
 * and its RUNPATH is a row of numbered folders. The loader passes over a link that leads nowhere,
 * so at each start it takes the first libdtrace that is there.
 *
 *   1/libdtrace-real.so.2 -> /usr/local/lib/x86_64-linux-gnu/libdtrace.so.2
 *   2/libdtrace-real.so.2 -> /usr/lib/x86_64-linux-gnu/libdtrace.so.2
 *   3/libdtrace-real.so.2 -> /usr/lib/libdtrace.so.2
 *   4/libdtrace-real.so.2 -> /usr/lib/x86_64-linux-gnu/libdtrace.so.2
 *
 * The last names the system's directory again, so that DTrace outlives the loss of any one link.
 */
#pragma once

#include "cache/base/error.h"
#include "tools/text/name_list.h"

/* A zeroed one has no links. */
struct links {
	char *targets[DTCACHE_FRONT_FOLDERS]; /* the first folder's comes first; NULL for none */
};

/* Both fill the zeroed @out. @front_dir is a path on this system, here and below. */
int links_plan(const name_list *dirs, const char *system_dir, struct links *out, struct error *err);
int links_read(const char *front_dir, struct links *out, struct error *err);
void links_free(struct links *links);

bool links_equal(const struct links *a, const struct links *b);

/* Makes and syncs links where there are none yet. */
int links_write(const char *front_dir, const struct links *links, struct error *err);

/* Removes every link, and each folder that holds nothing else. */
int links_remove(const char *front_dir, struct error *err);
