/* SPDX-License-Identifier: MIT */
/* Runs one function over many items, on several threads. */
#pragma once

#include <stddef.h>

/*
 * Calls work(@arg, i) once for each i below @count, on at most @threads threads, the caller's
 * among them. Threads that cannot be started are done without.
 */
void parallel_for(size_t count, unsigned int threads, void (*work)(void *arg, size_t i), void *arg);
