/* SPDX-License-Identifier: MIT */
/* Our threads, which have every signal blocked. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

/* Returns false if it cannot start one. */
bool thread_start(pthread_t *thread, void *(*run)(void *arg), void *arg);

/*
 * Calls work(@arg, i) once for each i below @count, on at most @threads threads, the caller's among
 * them. If a thread cannot be started, the rest do its share.
 */
void parallel_for(size_t count, unsigned int threads, void (*work)(void *arg, size_t i), void *arg);

/* How many cores this thread may run on. */
unsigned int count_cores(void);
