// SPDX-License-Identifier: MIT
/*
 * A place where a `dtrace` may be, and the only code that removes or replaces a file there.
 *
 * A file goes only if it is our launcher, or if its *twin* has the same bytes. A package manager
 * may write the place at any moment, so the file is first moved aside, under a name that nobody
 * else uses, and is judged there. One that may not go is moved back, which is a failure. A crash
 * can leave a file aside, but loses none. The caller keeps other runs of ours out.
 */
#pragma once

#include <sys/stat.h>

#include "cache/base/blob.h"
#include "cache/base/error.h"

#define SPOT_ASIDE_NAME "dtrace.dtrace-cache-aside"

struct spot {
	char dir[PATH_MAX];
	char path[PATH_MAX + sizeof("/dtrace")];
	char aside[PATH_MAX + sizeof("/" SPOT_ASIDE_NAME)];

	/* What spot_look() found: */
	struct stat st; /* zeroed if nothing is there */
	bool ours;	/* it is a launcher of any version */
};

/* Looks at @path in the system below @root. */
void spot_look(struct spot *spot, const char *root, const char *path);

/* True if something is there that we did not put there. */
static inline bool spot_is_foreign(const struct spot *spot)
{
	return spot->st.st_mode && !spot->ours;
}

bool spot_has_twin(const struct spot *spot, const struct spot *twin);

/* Each takes the place of what is there, in one step. @twin may be NULL. */
int spot_write(const struct spot *spot, const struct blob *program, const struct spot *twin,
	       struct error *err);
int spot_link(const struct spot *spot, const struct spot *from, struct error *err);

int spot_clear(const struct spot *spot, const struct spot *twin, struct error *err);

/*
 * True if a crash has left something here. spot_tidy() removes it, unless it is a program that
 * neither @spot nor @twin holds; with @dry_run it only fails as it would.
 */
bool spot_is_untidy(const struct spot *spot);
int spot_tidy(const struct spot *spot, const struct spot *twin, bool dry_run, struct error *err);
