// SPDX-License-Identifier: MIT
/*
 * The links by which the loader finds the real libdtrace. The front needs it under a second name,
 * and its RUNPATH is a row of numbered folders. The loader passes over a link that leads nowhere,
 * so at each start it takes the first libdtrace that is there.
 *
 *   1/libdtrace-real.so.2 -> /usr/local/lib/x86_64-linux-gnu/libdtrace.so.2
 *   2/libdtrace-real.so.2 -> /usr/lib/x86_64-linux-gnu/libdtrace.so.2
 *   3/libdtrace-real.so.2 -> /usr/lib/libdtrace.so.2
 *
 * Any other error, as from a broken disk below /usr/local, ends that search. The loader then looks
 * in the system's directory, where we keep a spare link to the libdtrace beside it. ldconfig
 * removes the spare if it leads nowhere.
 */
#pragma once

#include "cache/base/error.h"
#include "tools/cli/name_list.h"

/* A zeroed one has no links. */
struct links {
	char *targets[DTCACHE_FRONT_FOLDERS]; /* the first folder's comes first; NULL for none */
};

/*
 * True if the loader may give up at a link to @target, which is inside the system below @root.
 * glibc 2.36 does so at a plain file on the way there, and 2.43 does not.
 */
bool links_would_end_search(const char *root, const char *target);

/*
 * Both fill the zeroed @out. A plan leaves out a link that would end the search, as ldconfig leaves
 * out its directory. @front_dir is a path on this system, here and below.
 */
int links_plan(const char *root, const name_list *dirs, struct links *out, struct error *err);
void links_read(const char *front_dir, struct links *out);
void links_free(struct links *links);

bool links_equal(const struct links *a, const struct links *b);

/* Makes and syncs links where there are none yet. */
int links_write(const char *front_dir, const struct links *links, struct error *err);

/* Removes every link, and each folder that holds nothing else. */
int links_remove(const char *front_dir, struct error *err);

/*
 * @system_dir is inside the system below @root. A spare is not lacking if it would lead nowhere, or
 * if that directory is read-only.
 */
bool links_lack_spare(const char *root, const char *system_dir);
int links_add_spare(const char *root, const char *system_dir, struct error *err);
int links_remove_spare(const char *root, const char *system_dir, struct error *err);
