// SPDX-License-Identifier: MIT
/*
 * Decides whether a handle gets its types from the cache. To steer a handle is to set its ctfpath
 * to our stub. To stand aside is to leave the types to DTrace, and to tell the log, the counts and
 * `status` why.
 *
 *	dtrace -n ...                     steered
 *	dtrace -x ctfpath=my.ctfa ...     stands aside: "ctfpath is set"
 */
#pragma once

#include "libdtrace/adapter/handle.h"

/* For a handle that has just been opened. */
void steering_start(struct handle *handle);

/* For an option that libdtrace has just accepted. @handle and @value may be NULL. */
void steering_note_option(struct handle *handle, const char *option, const char *value);

/* @handle is NULL if the adapter has no record of the handle. */
void steering_stand_aside(struct handle *handle, const char *reason);

/* What a session of @btfpath, which may be NULL, is opened with. */
struct dtcache_opts steering_opts(const char *btfpath);
