// SPDX-License-Identifier: MIT
/*
 * To be preloaded. Time passes only in nanosleep(), which returns at once, and every file was last
 * changed at the start. The milliseconds that have passed are told at the end.
 */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>

#define START 1700000000
#define NANOSECONDS INT64_C(1000000000)

static _Atomic int64_t slept;

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
int clock_gettime(clockid_t clock, struct timespec *now)
{
	*now = (struct timespec){ START + slept / NANOSECONDS, slept % NANOSECONDS };
	return 0;
}

int nanosleep(const struct timespec *pause, struct timespec *left)
{
	slept += pause->tv_sec * NANOSECONDS + pause->tv_nsec;
	return 0;
}

int stat(const char *path, struct stat *st)
{
	if (fstatat(AT_FDCWD, path, st, 0))
		return -1;
	st->st_mtim = st->st_ctim = (struct timespec){ .tv_sec = START };
	return 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

__attribute__((destructor)) static void tell(void)
{
	fprintf(stderr, "slept %d\n", (int)(slept / 1000000));
}
