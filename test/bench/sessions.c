// SPDX-License-Identifier: MIT
/*
 * Opens a first session on the running kernel and then a further one, each with a lookup, in fresh
 * processes. Prints the median milliseconds of the further and the first, and then their KiB.
 */
#include <sys/mman.h>
#include <sys/wait.h>

#include "libdtrace/dtrace-cache.h"
#include "test/bench/measure.h"

#define RUNS 51

struct results {
	double time[2][RUNS], memory[2][RUNS];
};

static void open_one(enum dtcache_origin expected, double *time, double *memory)
{
	double before = resident_kib(), start = milliseconds();
	struct dtcache_session *session = dtcache_open(NULL);
	struct dtcache_info info = { .sz = sizeof(info) };
	struct dtcache_type type;

	if (dtcache_find_type(session, NULL, "struct task_struct *", &type))
		_exit(1);
	*time = milliseconds() - start;
	*memory = resident_kib() - before;
	if (dtcache_get_info(session, &info) || info.origin != expected)
		_exit(1);
}

int main(void)
{
	struct results *r =
		mmap(NULL, sizeof(*r), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int status = r == MAP_FAILED;

	for (int i = 0; !status && i < RUNS; i++) {
		if (fork() == 0) {
			open_one(DTCACHE_ORIGIN_MAPPED, &r->time[1][i], &r->memory[1][i]);
			open_one(DTCACHE_ORIGIN_SHARED, &r->time[0][i], &r->memory[0][i]);
			_exit(0);
		}
		if (wait(&status) < 0)
			return 1;
	}
	return status || printf("%f %f %f %f\n", median(r->time[0], RUNS), median(r->time[1], RUNS),
				median(r->memory[0], RUNS), median(r->memory[1], RUNS)) < 0;
}
