// SPDX-License-Identifier: MIT
/*
 * Runs ldconfig, and reads what it says. It is that of the system below @root, since ours would
 * leave out the libraries of another architecture.
 *
 * Two runs of ldconfig write one temporary file. So beside somebody else's, ours may fail or read
 * half a cache, and is then run again.
 */
#pragma once

#include "cache/base/error.h"
#include "tools/cli/name_list.h"

#define SONAME "libdtrace.so.2"

/* What the loader's cache has for programs of libc's own kind. All paths are inside the root. */
struct loader_cache {
	char system_dir[PATH_MAX];    /* libc's */
	name_list libdtraces;	      /* those that exist, in the loader's order */
	char for_processor[PATH_MAX]; /* a libdtrace in glibc-hwcaps/, which comes before those */
};

int ldconfig_run(const char *root, struct error *err);

/* @out is zeroed, or from an earlier call. The caller frees its list. */
int ldconfig_read_cache(const char *root, struct loader_cache *out, struct error *err);

/* Adds the directories that ldconfig searches after all that its configuration names. */
int ldconfig_list_own_dirs(const char *root, name_list *out, struct error *err);
