// SPDX-License-Identifier: MIT
#include "cache/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

int error_to_errno(int code)
{
	switch (-code) {
	case ERR_MALFORMED:
	case ERR_IS_ENTRY:
		return EINVAL;
	case ERR_UNSUPPORTED:
		return ENOTSUP;
	case ERR_CYCLE:
		return ELOOP;
	case ERR_LIMIT:
		return EFBIG;
	case ERR_TOO_MANY_MODULES:
		return E2BIG;
	case ERR_NO_BTF:
		return ENODATA;
	case ERR_DAMAGED:
		return EBADMSG;
	case ERR_LATER_FORMAT:
		return EPROTONOSUPPORT;
	case ERR_UNTRUSTED:
		return EPERM;
	case ERR_MISMATCH:
		return ESTALE;
	default:
		return -code;
	}
}

__attribute__((format(printf, 3, 0))) static void compose(struct error *err, const char *cause,
							  const char *format, va_list args)
{
	const size_t half = sizeof(err->text) / 2 - sizeof("...");
	char text[3 * PATH_MAX];
	size_t length;

	vsnprintf(text, sizeof(text) - 128, format, args);
	length = strlen(text);
	if (cause)
		length += sprintf(text + length, ": %.100s", cause);
	if (length < sizeof(err->text))
		memcpy(err->text, text, length + 1);
	else
		snprintf(err->text, sizeof(err->text), "%.*s...%.*s", (int)half, text, (int)half,
			 text + length - half);
}

void error_set(struct error *err, const char *format, ...)
{
	int saved = errno;
	va_list args;

	va_start(args, format);
	compose(err, NULL, format, args);
	va_end(args);
	errno = saved;
}

void error_set_errno(struct error *err, const char *format, ...)
{
	int saved = errno;
	char buffer[100];
	va_list args;

	va_start(args, format);
	compose(err, strerror_r(saved, buffer, sizeof(buffer)), format, args);
	va_end(args);
	errno = saved;
}
