// SPDX-License-Identifier: MIT
/*
 * Decides whether a handle gets our types. It is steered to us by its ctfpath, unless the user has
 * chosen other types. Where we stand aside, the log, the counts and `status` are told why.
 */
#pragma once

#include "libdtrace/adapter/handle.h"

/* For a handle that has just been opened. */
void steering_start(struct handle *handle);

/* For an option that libdtrace has just accepted. @handle and @value may be NULL. */
void steering_note_option(struct handle *handle, const char *option, const char *value);

/* @handle is NULL if it was not even recorded. */
void steering_stand_aside(struct handle *handle, const char *reason);

/* What a session of @btfpath, which may be NULL, is opened with. */
struct dtcache_opts steering_opts(const char *btfpath);
