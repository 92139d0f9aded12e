/* SPDX-License-Identifier: MIT */
/* Time, memory and medians, for the benchmarks. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define MAX_RUNS 1000

static inline double milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* smaps_rollup counts pages, where statm and status give running estimates. */
static inline double resident_kib(void)
{
	FILE *file = fopen("/proc/self/smaps_rollup", "re");
	char line[256];

	if (!file || !fgets(line, sizeof(line), file) || !fgets(line, sizeof(line), file))
		abort();
	fclose(file);
	return strtod(line + sizeof("Rss:"), NULL);
}

static inline int compare_doubles(const void *left, const void *right)
{
	return (*(const double *)left > *(const double *)right) -
	       (*(const double *)left < *(const double *)right);
}

static inline double median(double *values, size_t count)
{
	qsort(values, count, sizeof(*values), compare_doubles);
	return (values[count / 2] + values[(count - 1) / 2]) / 2;
}
