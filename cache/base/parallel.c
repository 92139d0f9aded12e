// SPDX-License-Identifier: MIT
#include "cache/base/parallel.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#define MAX_THREADS 256

struct queue {
	atomic_size_t next;
	size_t count;
	void (*work)(void *arg, size_t i);
	void *arg;
};

bool thread_start(pthread_t *thread, void *(*run)(void *arg), void *arg)
{
	sigset_t all, old;
	bool started;

	sigfillset(&all);
	if (pthread_sigmask(SIG_SETMASK, &all, &old))
		return false;
	started = pthread_create(thread, NULL, run, arg) == 0;
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	return started;
}

static void *drain(void *arg)
{
	struct queue *queue = arg;

	for (size_t i = queue->next++; i < queue->count; i = queue->next++)
		queue->work(queue->arg, i);
	return NULL;
}

void parallel_for(size_t count, unsigned int threads, void (*work)(void *arg, size_t i), void *arg)
{
	struct queue queue = { .count = count, .work = work, .arg = arg };
	pthread_t helpers[MAX_THREADS];
	size_t started = 0;

	while (started + 1 < threads && started + 1 < count && started < MAX_THREADS &&
	       thread_start(&helpers[started], drain, &queue))
		started++;
	drain(&queue);
	while (started)
		pthread_join(helpers[--started], NULL);
}

unsigned int count_cores(void)
{
	cpu_set_t cores;

	if (sched_getaffinity(0, sizeof(cores), &cores) == 0)
		return CPU_COUNT(&cores);
	return sysconf(_SC_NPROCESSORS_ONLN);
}
