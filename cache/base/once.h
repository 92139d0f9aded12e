/* SPDX-License-Identifier: MIT */
/*
 * As pthread_once(), which calls futex() even in a program with one thread. glibc ends the program
 * if a sandbox refuses that call.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

/* A static one needs no initializer. */
struct once {
	pthread_mutex_t mutex;
	atomic_bool is_done;
};

static inline void once_run(struct once *once, void (*function)(void))
{
	if (once->is_done)
		return;
	pthread_mutex_lock(&once->mutex);
	if (!once->is_done)
		function();
	once->is_done = true;
	pthread_mutex_unlock(&once->mutex);
}
