// SPDX-License-Identifier: MIT
#include "libdtrace/lock.h"

#include <pthread.h>

/* Not a recursive mutex: that one records its owner's thread id, which fork() changes. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static __thread unsigned int depth;

void dtcache_lock(void)
{
	if (depth++ == 0)
		pthread_mutex_lock(&mutex);
}

void dtcache_unlock(void)
{
	if (--depth == 0)
		pthread_mutex_unlock(&mutex);
}

/*
 * fork() waits for the lock, so that the child inherits no half-made shared state. A conversion in
 * progress has only state of its own, which the child never sees again.
 */
__attribute__((constructor)) static void guard_fork(void)
{
	pthread_atfork(dtcache_lock, dtcache_unlock, dtcache_unlock);
}
