/* SPDX-License-Identifier: MIT */
/* Holds the library's lock to the end of the scope. */
#pragma once

#include "cache/base/cleanup.h"
#include "libdtrace/dtrace-cache.h"

static inline void unlock_at_scope_end(const int *unused)
{
	dtcache_unlock();
}

#define LOCK_SCOPE() \
	cleanup(unlock_at_scope_end) __attribute__((unused)) const int locked_ = (dtcache_lock(), 0)
