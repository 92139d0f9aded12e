// SPDX-License-Identifier: MIT
/* Starting a program with the adapter in it. */
#pragma once

#include "cache/base/error.h"

/* As in the shell. The loader exits with the second too. */
enum {
	EXIT_CANNOT_RUN = 126,
	EXIT_NOT_FOUND = 127
};

/*
 * Has the programs that this process starts load the adapter, and before it our library that is
 * installed as @in_front. That and @cache_dir may be NULL.
 */
int launch_prepare(const char *cache_dir, const char *in_front, struct error *err);

/*
 * Becomes the program, without the cache if it cannot be had. Returns only if the program cannot be
 * run: after saying why, and with the exit status that a shell would give.
 */
int launch(const char *program, char **argv, bool with_cache, const char *cache_dir);
