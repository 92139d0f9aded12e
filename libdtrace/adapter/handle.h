/* SPDX-License-Identifier: MIT */
/*
 * The adapter's record of each libdtrace handle. A handle is steered to the adapter by setting its
 * ctfpath to a stub, unless the user has chosen other types. Call these under the lock.
 */
#pragma once

#include <stdbool.h>

#include "libdtrace/adapter/stub.h"
#include "libdtrace/dtrace-cache.h"

struct dtrace_hdl;

struct handle {
	struct dtrace_hdl *dtrace;
	uint64_t serial;
	char *btfpath, *modpath; /* as the user set them, or NULL */
	bool hands_off;		 /* the user set ctfpath, or an option could not be recorded */
	bool steered;
	struct stub stub;
	struct dtcache_session *session; /* once DTrace has asked for types */
	struct handle *next;
};

/* The first of all handles; the others follow through ->next. */
struct handle *handle_list(void);

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared */
#define for_each_handle(handle) \
	for (struct handle *handle = handle_list(); handle; handle = handle->next)
/* NOLINTEND(bugprone-macro-parentheses) */
