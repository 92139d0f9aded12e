// SPDX-License-Identifier: MIT
/*
 * A temporary directory, and the programs that work in it. Nothing of either is left behind: a
 * signal that would end the command waits until both are gone.
 */
#pragma once

#include <signal.h>

#include "tools/enable/runner.h"

struct workspace {
	char *dir;
	sigset_t awaited, old_mask;
	VECTOR(struct child *) children;
	struct undo undo;
};

/* Close the zeroed @out in any case. */
int workspace_open(struct workspace *out, struct error *err);
void workspace_close(struct workspace *workspace);

/* Makes a new directory there. Its path is on the heap. */
int workspace_add_directory(const struct workspace *workspace, char **out, struct error *err);
void workspace_remove_directory(const char *dir);

/* Adds @text to the file @name of @dir, which is made if it is not there. */
int workspace_append(const char *dir, const char *name, const struct blob *text, struct error *err);

/* As child_start(). @out must stay in place until workspace_wait() has returned it. */
int workspace_start(struct workspace *workspace, const struct command *command, struct child *out,
		    struct error *err);

/* Waits until one of the children is due, and returns it for child_finish(). */
struct child *workspace_wait(struct workspace *workspace);

/* Sleeps for @milliseconds, or until a child ends. */
void workspace_pause(struct workspace *workspace, unsigned int milliseconds);
