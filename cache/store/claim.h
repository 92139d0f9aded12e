/* SPDX-License-Identifier: MIT */
/*
 * Files that a writer holds while it works: NAME.lock, and the temporary NAME.tmpXXXXXXXX.
 *
 * A file is claimed by flock, and only its claimant may remove or rename it. A claim counts only
 * if the name still leads to the locked file afterwards. So such a file that can be claimed was
 * left by a crash, and none remains after a writer that ended well.
 */
#pragma once

#include <limits.h>
#include <stdbool.h>

#define LOCK_WAIT_SECONDS 5

struct claim {
	int dir;		 /* borrowed */
	int fd;			 /* -1 if nothing is claimed */
	char name[NAME_MAX + 1]; /* empty once the file has been renamed */
};

#define CLAIM_NONE       \
	{                \
		.fd = -1 \
	}

/* All return 0 or a negative errno, and set errno. This one gives -ETIMEDOUT after the wait. */
int claim_lock(struct claim *claim, int dir, const char *name);
int claim_temporary(struct claim *claim, int dir, const char *name);

/* Claims an existing file. -EWOULDBLOCK means that a writer is at work. */
int claim_abandoned(struct claim *claim, int dir, const char *name);

/* Removes the file and lets go. Keeps errno. */
void claim_release(struct claim *claim);

/* If @name is that of a lock or a temporary file, returns where its suffix starts; else NULL. */
const char *claim_suffix(const char *name);
