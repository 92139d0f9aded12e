// SPDX-License-Identifier: MIT
/* Child programs. They are sought on PATH, get no input, and print to one descriptor. */
#pragma once

#include <sys/types.h>

#include "cache/base/blob.h"
#include "cache/base/error.h"

enum child_session {
	CHILD_IN_OUR_SESSION,
	CHILD_IN_NEW_SESSION, /* it has no terminal, and leads a process group */
};

int child_start(const char *program, char *const *argv, int output, enum child_session session,
		pid_t *pid, struct error *err);

/* Waits for it, and gives all that it has printed as a string. Any status but 0 is a failure. */
int child_run(char *const *argv, struct blob *printed, struct error *err);
