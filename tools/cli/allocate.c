// SPDX-License-Identifier: MIT
#include "tools/cli/allocate.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

int status_of_trouble = EXIT_FAILURE;

/* An undo may have to allocate a little, so this much is set aside for it. */
#define RESERVE_SIZE (1 << 20)

static struct undo *latest;
static void *reserve;

void undo_add(struct undo *undo)
{
	undo->earlier = latest;
	latest = undo;
	if (!reserve)
		reserve = allocated(malloc(RESERVE_SIZE));
}

void undo_drop(struct undo *undo)
{
	struct undo **link = &latest;

	while (*link && *link != undo)
		link = &(*link)->earlier;
	if (*link)
		*link = undo->earlier;
}

/* A second thread waits here for the end. An undo that runs out of memory leads on to the next. */
void out_of_memory(void)
{
	static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

	pthread_mutex_lock(&mutex);
	free(take_ptr(reserve));
	while (latest) {
		const struct undo *undo = latest;

		latest = undo->earlier;
		undo->run(undo->arg);
	}
	fflush(stdout);
	fputs("dtrace-cache: out of memory\n", stderr);
	_exit(status_of_trouble);
}

void *xcalloc(size_t count, size_t size)
{
	return allocated(calloc(count ? count : 1, size));
}

char *xstrdup(const char *text)
{
	return allocated(strdup(text));
}

char *xasprintf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		out_of_memory();
	va_end(args);
	return text;
}
