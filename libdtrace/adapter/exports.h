// SPDX-License-Identifier: MIT
/*
 * The functions of libdtrace that the adapter takes over, and that the front passes on to it. All
 * else is reached through imports.h.
 */
#pragma once

#include <stdio.h>

struct dtrace_hdl;
struct dtrace_vector;

#pragma GCC visibility push(default)
struct dtrace_hdl *dtrace_open(int version, int flags, int *error);
struct dtrace_hdl *dtrace_vopen(int version, int flags, int *error,
				const struct dtrace_vector *vector, void *arg);
int dtrace_setopt(struct dtrace_hdl *dtrace, const char *option, const char *value);
void dtrace_setoptenv(struct dtrace_hdl *dtrace, const char *prefix);
void *dtrace_program_strcompile(struct dtrace_hdl *dtrace, const char *text, int last_field,
				unsigned int flags, int argc, char *const *argv);
void *dtrace_program_fcompile(struct dtrace_hdl *dtrace, FILE *file, unsigned int flags, int argc,
			      char *const *argv);
void dtrace_close(struct dtrace_hdl *dtrace);
#pragma GCC visibility pop
