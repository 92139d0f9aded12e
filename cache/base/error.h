/* SPDX-License-Identifier: MIT */
/*
 * Failures. A function that can fail returns 0, or the negative of an errno or of an error_kind.
 * On failure it fills a struct error with a sentence that names the file and the cause. The
 * sentence may hold any byte of a file name or a type name: whoever prints it escapes it (text.h).
 */
#pragma once

#include <errno.h>
#include <limits.h>
#include <stdbool.h>

/* What is wrong with an input, as opposed to what the system refused. All lie above any errno. */
enum error_kind {
	ERR_MALFORMED = 4096, /* it breaks the rules of its format */
	ERR_UNSUPPORTED,      /* it is well-formed, but uses what we cannot read */
	ERR_CYCLE,	      /* a type that contains itself, or wrappers without end */
	ERR_LIMIT,	      /* it passes a limit of limits.h */
	ERR_NO_BTF,
	ERR_TOO_MANY_MODULES,
	ERR_IS_ENTRY, /* one of our entries, where BTF was expected */
	ERR_DAMAGED,
	ERR_LATER_FORMAT,
	ERR_UNTRUSTED,
	ERR_MISMATCH, /* it is sound, but was made from other BTF or by another converter */
};

/* The errno that stands for the result @code outside the library. */
int error_to_errno(int code);

/* True if @code says that BTF cannot be converted, which trying again will not change. */
static inline bool error_is_refusal(int code)
{
	return code == -ERR_MALFORMED || code == -ERR_UNSUPPORTED || code == -ERR_CYCLE ||
	       code == -ERR_LIMIT || code == -ERR_IS_ENTRY;
}

/* True if @code says that the disk or the file system has lost a part of a file. */
static inline bool error_is_bad_block(int code)
{
	return code == -EIO || code == -EBADMSG || code == -EUCLEAN;
}

/* A longer sentence loses its middle, so that both the file and the cause remain. */
struct error {
	char text[1024];
};

/* In the place of a struct error whose sentence nobody will read. */
#define IGNORED (&(struct error){ "" })

/*
 * Both keep errno. The arguments may point into @err, so that a caller can add to a sentence.
 *
 *	return fail(err, ERR_DAMAGED, "%s, and is left alone", err->text);
 */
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
