// SPDX-License-Identifier: MIT
#include "libdtrace/adapter/environment.h"

#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

#include "cache/base/cleanup.h"

static const char *cache_dir;
static int report_fd = -1;

/* A script on the way may have added to the variable too, so only our own text is taken out. */
static void take_out(const char *record)
{
	const char *name = record + strlen(ADDED_PREFIX);
	const char *added = secure_getenv(record), *value = secure_getenv(name);
	const char *at = added && *added && value ? strstr(value, added) : NULL;
	char *rest;

	if (at && strcmp(value, added) == 0 && added[strlen(added) - 1] != ':') {
		unsetenv(name);
	} else if (at &&
		   asprintf(&rest, "%.*s%s", (int)(at - value), value, at + strlen(added)) >= 0) {
		setenv(name, rest, 1);
		free(rest);
	}
	unsetenv(record);
}

void environment_restore(void)
{
	const char *number = secure_getenv(REPORT_VARIABLE);

	/* The string is the process's own from its start, and outlives the variable. */
	cache_dir = secure_getenv(EXEC_DIR_VARIABLE) ?: cache_dir;
	if (number)
		report_fd = (int)strtol(number, NULL, 10);
	unsetenv(EXEC_DIR_VARIABLE);
	unsetenv(REPORT_VARIABLE);
	take_out(ADDED_PREFIX "LD_PRELOAD");
	take_out(ADDED_PREFIX "LD_LIBRARY_PATH");
	take_out(ADDED_PREFIX "ASAN_OPTIONS");
}

const char *environment_cache_dir(void)
{
	return cache_dir;
}

/* `status` reads only afterwards, and needs only the first reports. */
void environment_report(enum report_kind kind, const char *text)
{
	struct report report = { .kind = kind };

	snprintf(report.text, sizeof(report.text), "%s", text);
	if (report_fd >= 0)
		TEMP_FAILURE_RETRY(
			send(report_fd, &report, sizeof(report), MSG_NOSIGNAL | MSG_DONTWAIT));
}
