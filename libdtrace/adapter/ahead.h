// SPDX-License-Identifier: MIT
/*
 * Work that is done on other threads while dtrace_open() parses the kernel's symbols:
 *
 *	the caller   ahead_start() | dtrace_open() parses the symbols       | ahead_finish()
 *	opener                     | opens a session on a stored entry      |
 *	reader                     | reads /proc/kallsyms for the caller    |
 *
 * Nothing is converted or written. The symbols are not cached, since no kernel address may be kept
 * on disk. The threads have every signal blocked. If a thread or a second core cannot be had, the
 * caller does the work itself when it needs the result.
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>

#include "libdtrace/adapter/read_ahead.h"
#include "libdtrace/dtrace-cache.h"

struct ahead {
	bool opens_types;
	pthread_t opener;
	struct dtcache_session *types;
	struct read_ahead *symbols;
};

/*
 * How many threads the adapter may keep busy, its caller's among them. Under a limit on the address
 * space that is 1: malloc reserves 64 MiB for each further thread, and DTrace may need that room.
 * It is 1 under a seccomp filter too, since glibc cannot survive a refused call of a thread's.
 */
unsigned int ahead_count_cores(void);

void ahead_start(struct ahead *ahead);

/* Returns a session of DTRACE_OPT_BTFPATH or the running kernel, or NULL. */
struct dtcache_session *ahead_finish(struct ahead *ahead);

/* Takes the symbols that libdtrace has just opened. Returns a stream of the same bytes. */
FILE *ahead_read(FILE *file);
