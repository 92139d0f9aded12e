// SPDX-License-Identifier: MIT
/* Where our files and DTrace are. */
#pragma once

#include <limits.h>

#define PACKAGED_DTRACE "/usr/sbin/dtrace"

/* Beside this program in a build directory, or else where it is installed. */
void programs_find_library(const char *name, char path[PATH_MAX]);

/*
 * What a user starts as `dtrace`, which may be a wrapper: the first on PATH or else in sbin; or
 * NULL. It is never SystemTap's program of that name.
 */
char *programs_find_dtrace(void);

/* Why the adapter cannot reach the DTrace at @path; or NULL, as for any other file. */
const char *programs_why_out_of_reach(const char *path);
