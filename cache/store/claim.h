/* SPDX-License-Identifier: MIT */
/*
 * Files that a writer holds while it works: NAME.lock, and the temporary NAME.tmpXXXXXXXX.
 *
 * To claim a file is to open it, flock() it, and check that its name still leads to it. Only the
 * process that has the claim may remove or rename the file. A writer removes its files as it ends,
 * so one that somebody else can claim was left by a crash.
 *
 *	struct claim lock;
 *
 *	if (claim_lock(&lock, dir, "a.ctfa") == 0) {	creates a.ctfa.lock
 *		...
 *		claim_release(&lock);			removes it
 *	}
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

/*
 * All return 0 or a negative errno, and set errno. claim_lock() waits for another holder, and gives
 * -ETIMEDOUT after LOCK_WAIT_SECONDS.
 */
int claim_lock(struct claim *claim, int dir, const char *name);
int claim_temporary(struct claim *claim, int dir, const char *name);

/* Claims an existing file. -EWOULDBLOCK means that a writer is at work. */
int claim_abandoned(struct claim *claim, int dir, const char *name);

/* Removes the file and lets go. Keeps errno. */
void claim_release(struct claim *claim);

/* If @name is that of a lock or a temporary file, returns where its suffix starts; else NULL. */
const char *claim_suffix(const char *name);
