/* SPDX-License-Identifier: MIT */
/*
 * Scope-bound ownership. A variable marked with one of these is released when it goes out of
 * scope; take_ptr() and take_fd() hand it over instead. Releasing keeps errno.
 */
#pragma once

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

#define cleanup(function) __attribute__((cleanup(function)))
#define auto_free cleanup(free_pointer)
#define auto_close cleanup(close_descriptor)

#define take_ptr(variable)                       \
	({                                       \
		__auto_type taken_ = (variable); \
		(variable) = NULL;               \
		taken_;                          \
	})

#define take_fd(variable)                \
	({                               \
		int taken_ = (variable); \
		(variable) = -1;         \
		taken_;                  \
	})

static inline void free_pointer(void *variable)
{
	free(*(void **)variable);
}

static inline void close_descriptor(int *fd)
{
	int saved = errno;

	if (*fd >= 0)
		close(take_fd(*fd));
	errno = saved;
}

static inline void close_directory(DIR **dir)
{
	int saved = errno;

	if (*dir)
		closedir(*dir);
	errno = saved;
}
