// SPDX-License-Identifier: MIT
/*
 * The temporary directory of `check`, and the programs that run in it. Nothing of either is
 * left behind: a signal that would end the command waits until both are gone.
 */
#pragma once

#include <signal.h>
#include <time.h>

#include "cache/base/blob.h"
#include "cache/base/error.h"
#include "cache/base/vector.h"

/* No compilation takes nearly so long, even in an emulator. */
#define WORKSPACE_SECONDS 600

struct running_child {
	pid_t pid;
	time_t deadline;
};

struct workspace {
	char *dir;
	sigset_t awaited, old_mask;
	VECTOR(struct running_child) children;
};

/* Close the zeroed @out in any case. */
int workspace_open(struct workspace *out, struct error *err);
void workspace_close(struct workspace *workspace);

/* Makes a new directory there. Its path is on the heap. */
int workspace_add_directory(const struct workspace *workspace, char **out, struct error *err);
void workspace_remove_directory(const char *dir);

/* Adds @text to the file @name of @dir, which is made if it is not there. */
int workspace_append(const char *dir, const char *name, const struct blob *text, struct error *err);

/* As child_start(). */
int workspace_start(struct workspace *workspace, const char *program, char *const *argv, int output,
		    pid_t *pid, struct error *err);

struct ended_child {
	pid_t pid;
	int status; /* as from waitpid() */
	bool is_out_of_time;
};

/* Waits until one of the children has ended, and ends all that it has started. */
struct ended_child workspace_wait(struct workspace *workspace);
