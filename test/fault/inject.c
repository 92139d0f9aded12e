// SPDX-License-Identifier: MIT
#include "test/fault/inject.h"

#include <bpf/btf.h>
#include <ctf-api.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>

#define SHORT_TRANSFER 3

static struct {
	enum call call;
	enum fault fault;
	unsigned int nth, count;
} plan;

void inject_start(enum call call, enum fault fault, unsigned int nth)
{
	plan = (__typeof__(plan)){ call, fault, nth, 0 };
}

bool inject_stop(void)
{
	bool came = plan.count >= plan.nth;

	plan.nth = 0;
	return came;
}

static bool is_due(enum call call)
{
	if (!plan.nth || call != plan.call)
		return false;
	return ++plan.count == plan.nth ||
	       (plan.count > plan.nth &&
		(plan.fault == FAULT_FOR_GOOD || plan.fault == FAULT_SHORT));
}

static bool fails(enum call call)
{
	static const int codes[CALL_COUNT] = {
		ENOMEM, EMFILE, EIO, ENOSPC, EIO, EIO, ENOLCK, ENOMEM
	};

	if (plan.fault == FAULT_SHORT || !is_due(call))
		return false;
	errno = plan.fault == FAULT_EINTR  ? EINTR :
		plan.fault == FAULT_VANISH ? ENODEV :
					     codes[call];
	return true;
}

static size_t shorten(enum call call, size_t size)
{
	return plan.fault == FAULT_SHORT && is_due(call) && size > SHORT_TRANSFER ? SHORT_TRANSFER :
										    size;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker's names */
#define DECLARE(type, name, parameters) \
	type __real_##name parameters;  \
	type __wrap_##name parameters;  \
	type __wrap_##name parameters

#define WRAP(call, failure, type, name, parameters, arguments)          \
	DECLARE(type, name, parameters)                                 \
	{                                                               \
		return fails(call) ? failure : __real_##name arguments; \
	}

/* clang-format off */
WRAP(CALL_ALLOCATE, NULL, void *, malloc, (size_t size), (size))
WRAP(CALL_ALLOCATE, NULL, void *, calloc, (size_t count, size_t size), (count, size))
WRAP(CALL_ALLOCATE, NULL, void *, realloc, (void *old, size_t size), (old, size))
WRAP(CALL_ALLOCATE, NULL, char *, strdup, (const char *text), (text))
WRAP(CALL_ALLOCATE, NULL, char *, strndup, (const char *text, size_t size), (text, size))
WRAP(CALL_ALLOCATE, NULL, DIR *, fdopendir, (int fd), (fd))
WRAP(CALL_ALLOCATE, NULL, void *, tsearch, (const void *key, void **root, __compar_fn_t order), (key, root, order))
WRAP(CALL_ALLOCATE, NULL, struct btf *, btf__new, (const void *data, uint32_t size), (data, size))
WRAP(CALL_OPEN, -1, int, openat64, (int dir, const char *path, int flags, mode_t mode), (dir, path, flags, mode))
WRAP(CALL_READ, -1, ssize_t, pread64, (int fd, void *data, size_t size, off_t at), (fd, data, shorten(CALL_READ, size), at))
WRAP(CALL_FSYNC, -1, int, fsync, (int fd), (fd))
WRAP(CALL_RENAME, -1, int, renameat, (int from, const char *old, int to, const char *name), (from, old, to, name))
WRAP(CALL_FLOCK, -1, int, flock, (int fd, int how), (fd, how))
WRAP(CALL_MMAP, MAP_FAILED, void *, mmap64, (void *at, size_t size, int protection, int flags, int fd, off_t offset), (at, size, protection, flags, fd, offset))
WRAP(CALL_MMAP, -1, int, madvise, (void *at, size_t size, int advice), (at, size, advice))
/* clang-format on */

DECLARE(ssize_t, writev, (int fd, const struct iovec *parts, int count))
{
	struct iovec first = { parts->iov_base, shorten(CALL_WRITE, parts->iov_len) };

	if (first.iov_len < parts->iov_len)
		return __real_writev(fd, &first, 1);
	return fails(CALL_WRITE) ? -1 : __real_writev(fd, parts, count);
}

DECLARE(int, asprintf, (char **out, const char *format, ...))
{
	va_list args;
	int length;

	va_start(args, format);
	length = fails(CALL_ALLOCATE) ? -1 : vasprintf(out, format, args);
	va_end(args);
	return length;
}

DECLARE(ctf_dict_t *, ctf_bufopen,
	(const ctf_sect_t *ctf, const ctf_sect_t *symbols, const ctf_sect_t *strings, int *error))
{
	if (!fails(CALL_ALLOCATE))
		return __real_ctf_bufopen(ctf, symbols, strings, error);
	*error = ENOMEM;
	return NULL;
}
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses) */
