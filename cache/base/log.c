// SPDX-License-Identifier: MIT
#include "cache/base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cache/base/error.h"
#include "cache/base/quantity.h"
#include "cache/base/text.h"

static void discard(void *arg, enum log_level level, const char *message)
{
}

const struct log default_log;
const struct log silent_log = { .callback = discard };

bool log_debug_enabled(void)
{
	const char *value = secure_getenv("DTRACE_CACHE_DEBUG");
	bool on;

	return value && *value && (!quantity_parse_switch(value, &on) || on);
}

void log_write(const struct log *log, enum log_level level, const char *format, ...)
{
	char raw[2 * PATH_MAX], text[2 * sizeof(raw)];
	int saved = errno;
	va_list args;

	if (!log->callback && !log_debug_enabled())
		return;
	va_start(args, format);
	vsnprintf(raw, sizeof(raw), format, args);
	va_end(args);
	text_escape(text, sizeof(text), raw, TEXT_TERMINAL);
	if (log->callback)
		log->callback(log->arg, level, text);
	else
		fprintf(stderr, "dtrace-cache: %s\n", text);
	errno = saved;
}
