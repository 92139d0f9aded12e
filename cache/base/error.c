// SPDX-License-Identifier: MIT
#include "cache/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 3, 0))) static void compose(struct error *err, const char *cause,
							  const char *format, va_list args)
{
	char text[sizeof(err->text) - 128];

	vsnprintf(text, sizeof(text), format, args);
	snprintf(err->text, sizeof(err->text), "%s%s%.100s", text, cause ? ": " : "", cause ?: "");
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
