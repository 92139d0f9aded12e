/* SPDX-License-Identifier: MIT */
/*
 * What `dtrace-cache exec` adds to the environment, and the adapter takes out again once it is
 * inside a program that uses libdtrace. Other programs, such as a shell on the way, pass it on.
 */
#pragma once

/* ADDED_PREFIX "LD_PRELOAD" holds the text that was put in front of LD_PRELOAD, and so on. */
#define ADDED_PREFIX "DTRACE_CACHE_ADDED_"

/* The value of --cache-dir. */
#define EXEC_DIR_VARIABLE "DTRACE_CACHE_EXEC_DIR"

/* What the adapter logs when DTrace asks it for types. `status` looks for it. */
#define TAKEN_MESSAGE "adapter: DTrace takes its kernel types from the cache"

/* Does its work once. Returns the value of --cache-dir, or NULL. */
const char *environment_restore(void);
