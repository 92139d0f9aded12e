/* SPDX-License-Identifier: MIT */
/*
 * Failures. A function that can fail returns 0 or a negative errno, and on failure fills a
 * struct error with a sentence that names the file and the cause. The sentence may hold any byte
 * of a file name or a type name: whoever prints it escapes it (text.h).
 */
#pragma once

#include <errno.h>
#include <limits.h>

struct error {
	char text[PATH_MAX + 512];
};

/* Both keep errno. The arguments may point into @err, so that a caller can add to a sentence. */
void error_set(struct error *err, const char *format, ...) __attribute__((format(printf, 2, 3)));
void error_set_errno(struct error *err, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

static inline int negative_errno(void)
{
	int code = -errno;

	return code < 0 ? code : -EIO;
}

#define fail(err, code, ...) (error_set(err, __VA_ARGS__), -(code))

/* Fails with errno, and appends its description. */
#define fail_errno(err, ...) (error_set_errno(err, __VA_ARGS__), negative_errno())

#define fail_memory(err, file) fail(err, ENOMEM, "%s: out of memory", file)
