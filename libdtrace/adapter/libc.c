// SPDX-License-Identifier: MIT
/* What the adapter takes over from libc: how libdtrace opens its archive and the kernel's lists. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>

#include "cache/base/error.h"
#include "libdtrace/adapter/ahead.h"
#include "libdtrace/adapter/archive_name.h"
#include "libdtrace/adapter/function_list.h"
#include "libdtrace/adapter/redirections.h"
#include "libdtrace/adapter/steering.h"
#include "libdtrace/adapter/symbol_line.h"
#include "libdtrace/adapter/symbol_watch.h"

/* Without its archive, DTrace converts the BTF itself. */
static int open_stub(uint64_t serial)
{
	const int fd = stub_open(serial);
	struct error err;

	if (fd < 0) {
		error_set_errno(&err, "no file can be made in memory");
		steering_stand_aside(NULL, err.text);
		errno = ENOENT;
	}
	return fd;
}

static int open_file(const char *path, int flags, ...)
{
	mode_t mode = 0;
	uint64_t serial;
	va_list args;

	va_start(args, flags);
	if (flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE)
		mode = va_arg(args, mode_t);
	va_end(args);
	if (archive_name_probe_denies(path)) {
		errno = ENOENT;
		return -1;
	}
	return archive_name_parse(path, &serial) ? open_stub(serial) : open(path, flags, mode);
}

static FILE *deny(void)
{
	errno = ENOENT;
	return NULL;
}

/*
 * The probe's handle needs no symbols, and parsing them is nearly all of the time that it would
 * take to open.
 */
static FILE *open_symbols(const char *path, const char *mode)
{
	return archive_name_is_probing() ? deny() : ahead_read(symbol_watch(fopen(path, mode)));
}

static FILE *open_stream(const char *path, const char *mode)
{
	if (strcmp(path, KALLSYMS_PATH) == 0 || strcmp(path, "/proc/kallmodsyms") == 0)
		return open_symbols(path, mode);
	if (archive_name_probe_denies(path))
		return deny();
	if (*mode == 'r' && function_list_is_at(path))
		return function_list_read(path, fopen(path, mode));
	return fopen(path, mode);
}

const struct redirection libc_redirections[] = {
	REDIRECT(open, open_file),
	REDIRECT(open64, open_file),
	REDIRECT(fopen, open_stream),
	REDIRECT(fopen64, open_stream),
	REDIRECT(__isoc99_sscanf, symbol_line_scan),
	REDIRECT(__isoc23_sscanf, symbol_line_scan),
	{ NULL, NULL },
};
