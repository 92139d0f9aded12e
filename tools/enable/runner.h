// SPDX-License-Identifier: MIT
/*
 * The one runner of DTrace, for the trial of `status` and `enable` and for `check`. It finds
 * DTrace, sets its environment, starts it as a child (child.h), and finds its error in what it has
 * printed.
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

struct dtrace_run {
	const char *dtrace;
	char *const *arguments; /* without its name; they end with NULL */
	unsigned int seconds;
	bool in_new_session;
	const struct variable *variables; /* for this run alone; or NULL */
	int *reports; /* if set, it gets the pipe on which the adapter reports, to be closed */
};

/* As child_start(). */
int runner_start(const struct dtrace_run *run, struct child *out, struct error *err);

/* The last line of @printed that starts with DTRACE_ERROR_PREFIX, and all that follows; or NULL. */
const char *runner_last_error(const char *printed);

/* The last line of @printed that is not empty. */
const char *runner_last_line(const char *printed);
