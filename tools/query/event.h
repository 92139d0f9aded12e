// SPDX-License-Identifier: MIT
/* Finds an sdt or a syscall probe by its name. */
#pragma once

#include "tools/query/question.h"

/*
 * As probe_of_event(), but @err has a message unless it returns 1. @has_namesake may be NULL. It is
 * set if another module has such an event too, and @name does not choose.
 */
int event_find(struct kernel *kernel, const struct event_name *name, struct probe *out,
	       bool *has_namesake, struct error *err);

/* Adds to the message in @err the system calls that may be meant by @wanted. */
void hint_at_syscalls(struct kernel *kernel, const char *wanted, struct error *err);
