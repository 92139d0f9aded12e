/* SPDX-License-Identifier: MIT */
/*
 * The log of decisions. Messages go, already escaped, to the callback if there is one; otherwise
 * to stderr if DTRACE_CACHE_DEBUG is set; otherwise nowhere.
 */
#pragma once

#include <stdbool.h>

enum log_level {
	LOG_LEVEL_WARN,
	LOG_LEVEL_DEBUG,
};

struct log {
	void (*callback)(void *arg, enum log_level level, const char *message);
	void *arg;
};

extern const struct log default_log;

/* For work that is repeated, and has been logged the first time. */
extern const struct log silent_log;

bool log_debug_enabled(void);
void log_write(const struct log *log, enum log_level level, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

#define log_warn(log, ...) log_write(log, LOG_LEVEL_WARN, __VA_ARGS__)
#define log_debug(log, ...) log_write(log, LOG_LEVEL_DEBUG, __VA_ARGS__)
