// SPDX-License-Identifier: MIT
/* dpkg's record of the diversion of /usr/sbin/dtrace. No file is moved here. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "cache/base/error.h"

enum dpkg_state {
	DPKG_ABSENT, /* the system has no dpkg */
	DPKG_NOT_DIVERTED,
	DPKG_DIVERTED_BY_US,
	DPKG_DIVERTED_BY_OTHER,
};

struct dpkg_lock {
	int fds[2];
	size_t count;
};

bool dpkg_is_there(const char *root);

/*
 * Keeps dpkg from running, which would not notice a diversion that comes or goes meanwhile. It
 * takes nothing if there is no dpkg, or if dpkg is running us. Zero @lock first, and unlock in any
 * case.
 */
int dpkg_lock(struct dpkg_lock *lock, const char *root, int wait_seconds, struct error *err);
void dpkg_unlock(struct dpkg_lock *lock);

int dpkg_query(const char *root, enum dpkg_state *out, struct error *err);
int dpkg_add_diversion(const char *root, struct error *err);
int dpkg_remove_diversion(const char *root, struct error *err);
