/* SPDX-License-Identifier: MIT */
/* What the command prints. Text from files is escaped on its way out. */
#pragma once

#include <stdio.h>

#include "cache/base/log.h"
#include "tools/cli/allocate.h"

/* Warnings go to stderr; decisions too if DTRACE_CACHE_DEBUG is set. */
extern const struct log command_log;

/* One line on stderr, after the command's name. Returns EXIT_FAILURE. */
int complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* One line on stdout. */
void print_line(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* True if stdout is a pipe whose reader has gone. */
bool output_is_closed(void);

/* A path for a script to read: as it is, unless stdout is a terminal. */
void print_path(const char *path);

/* A bar on stderr, which must be a terminal. It goes when @done reaches @total. */
void print_progress(size_t done, size_t total);

static inline const char *plural(uint64_t count, const char *one, const char *many)
{
	return count == 1 ? one : many;
}
