/* SPDX-License-Identifier: MIT */
/* Runs one function over many items, on several threads. */
#pragma once

#include <stddef.h>

/*
 * Calls work(@arg, i) once for each i below @count, on at most @threads threads, the caller's among
 * them. The others have every signal blocked. If a thread cannot be started, the rest do its share.
 */
void parallel_for(size_t count, unsigned int threads, void (*work)(void *arg, size_t i), void *arg);

/* How many cores this thread may run on. */
unsigned int count_cores(void);
