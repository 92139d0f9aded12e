/* SPDX-License-Identifier: MIT */
/* Starting a program with the adapter in it. */
#pragma once

#include <stdbool.h>

#include "cache/base/error.h"

/* Has the programs that this process starts load the adapter. @cache_dir may be NULL. */
int launch_prepare(const char *cache_dir, struct error *err);

/*
 * Finds the real dtrace, on PATH or else in the sbin directories, and never a link to this command.
 * Sets @linked if such a link comes before it on PATH. Returns NULL if there is none.
 */
char *launch_find_dtrace(bool *linked);
