// SPDX-License-Identifier: MIT
/* These would make <fcntl.h> define or rename the function that is defined here. */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS

#include "libdtrace/adapter/debian.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <malloc.h>
#include <stdarg.h>
#include <string.h>

#include "libdtrace/adapter/next.h"
#include "libdtrace/lock.h"

bool debian_takes_no_name(void)
{
	const char *const *version = next_symbol("_dtrace_version");

	/* Upstream's 2.0.7 calls ctf_arc_open(). Debian's links the libctf that lacks it. */
	return version && strcmp(*version, "D 2.0.7") == 0 && !next_symbol("ctf_arc_open");
}

bool debian_is_asking(const struct handle *handle, const int *error)
{
	return (uintptr_t)error - (uintptr_t)handle->dtrace < malloc_usable_size(handle->dtrace);
}

static bool wants_stub(void)
{
	LOCK_SCOPE();

	for_each_handle(handle) {
		if (handle->steered && !handle->session)
			return debian_takes_no_name();
	}
	return false;
}

INTERPOSED int open64(const char *path, int flags, ...)
{
	const char *volatile checked = path; /* declared nonnull, but open64(NULL) is only EFAULT */
	mode_t mode = 0;
	va_list args;

	va_start(args, flags);
	if (flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE)
		mode = va_arg(args, mode_t);
	va_end(args);
	if (checked && !*path && (flags & O_ACCMODE) == O_RDONLY && wants_stub())
		return stub_open(DEBIAN_SERIAL);
	return NEXT(open64)(path, flags, mode);
}
