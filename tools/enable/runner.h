// SPDX-License-Identifier: MIT
/*
 * What the trial of `status` and `enable` has in common with `check`: finding DTrace, setting its
 * environment, and finding its error in what it has printed. child.h starts it.
 */
#pragma once

#include "tools/enable/child.h"

#define PACKAGED_DTRACE "/usr/sbin/dtrace"

/* How each error of DTrace's starts. */
#define DTRACE_ERROR_PREFIX "dtrace: "

/*
 * Returns, on the heap, what a user starts as `dtrace`: the first on PATH or else in sbin; or NULL.
 * It may be a wrapper, but is never SystemTap's program of that name.
 */
char *runner_find_dtrace(void);

/* Why the adapter cannot reach the DTrace at @path; or NULL, as for any other file. */
const char *runner_why_out_of_reach(const char *path);

/* Changes our own environment, and so that of every later DTrace. A NULL @value unsets it. */
void runner_set_variable(const char *name, const char *value);

/* The last line of @printed that starts with DTRACE_ERROR_PREFIX, and all that follows; or NULL. */
const char *runner_last_error(const char *printed);

/* The last line of @printed that is not empty. */
const char *runner_last_line(const char *printed);
