// SPDX-License-Identifier: MIT
/* dpkg's record of the diversion of /usr/sbin/dtrace. No file is moved here. */
#pragma once

#include <stdbool.h>

#include "cache/base/error.h"

enum dpkg_state {
	DPKG_ABSENT, /* the system has no dpkg */
	DPKG_NOT_DIVERTED,
	DPKG_DIVERTED_BY_US,
	DPKG_DIVERTED_BY_OTHER,
};

bool dpkg_is_there(const char *root);
int dpkg_query(const char *root, enum dpkg_state *out, struct error *err);
int dpkg_add_diversion(const char *root, struct error *err);
int dpkg_remove_diversion(const char *root, struct error *err);
