// SPDX-License-Identifier: MIT
/*
 * The one runner of child programs. A child is sought on PATH and gets no input. Its stdout and
 * stderr go to one file in memory, so it never waits for us to read.
 *
 *	cleanup(child_free) struct child child = { 0 };
 *
 *	child_start(&child, &(struct command){ "dtrace", argv, .seconds = 120 }, err);
 *	while (!child_is_due(&child))
 *		...sleep, or wait for SIGCHLD...
 *	child_finish(&child, err);
 *
 * Starting one resets SIGCHLD: if our caller ignored it, the kernel would discard the exit status.
 */
#pragma once

#include <sys/types.h>

#include "cache/base/error.h"
#include "tools/cli/allocate.h"

struct variable {
	const char *name;  /* NULL ends a list */
	const char *value; /* NULL unsets it */
};

struct command {
	const char *program;
	char *const *argv;
	const struct variable *variables; /* in which its environment differs from ours; or NULL */
	unsigned int seconds;		  /* its time limit; or 0 for none */
	bool in_new_session; /* it has no terminal, and all that it starts is killed when it ends */
};

struct child {
	const char *program; /* the command's own string */

	/* While it runs: */
	pid_t pid; /* 0 before and after */
	int output;
	int64_t deadline; /* by child_clock() */
	bool leads_group;

	/* After child_finish(): */
	int status;	     /* as from waitpid() */
	bool timed_out;	     /* so it was killed */
	struct blob printed; /* a NUL follows it, but does not count in the size */
};

/* In milliseconds. It never goes back. */
int64_t child_clock(void);

/* Fills the zeroed @out. */
int child_start(struct child *out, const struct command *command, struct error *err);

/* True once it has ended or has passed its time limit. Never waits. */
bool child_is_due(const struct child *child);

/* Lets it run for at most @milliseconds from now. */
void child_shorten_limit(struct child *child, unsigned int milliseconds);

/* True if the running child has printed @words. It is false for output of over 1 MiB. */
bool child_has_printed(const struct child *child, const char *words);

/* Kills it if it still runs, waits for it, and reads its output. Only the reading can fail. */
int child_finish(struct child *child, struct error *err);

/* Kills it if it still runs. Leaves it zeroed. */
void child_free(struct child *child);

/* Runs a program to its end, and gives its output as a string. Any status but 0 is a failure. */
int child_run(const struct command *command, struct blob *printed, struct error *err);

/*
 * Calls @function in a copy of this process, where a crash does no harm, and copies the string that
 * it returns to @answer. After a crash @answer is unchanged. It needs no exit status, and leaves
 * SIGCHLD as it is for `exec` to pass on. @name is for the message.
 */
int child_call(const char *(*function)(const char *name), const char *name, char *answer,
	       size_t size, struct error *err);
