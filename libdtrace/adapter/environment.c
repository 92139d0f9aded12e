// SPDX-License-Identifier: MIT
#include "libdtrace/adapter/environment.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "cache/base/cleanup.h"

static const char *cache_dir;
static int report_fd = -1;
static ino_t report_inode;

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
	if (number) {
		char *rest;

		report_fd = (int)strtol(number, &rest, 10);
		report_inode = *rest ? strtoull(rest + 1, NULL, 10) : 0;
	}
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
	struct stat st;

	if (report_fd < 0 || fstat(report_fd, &st) || !S_ISFIFO(st.st_mode) ||
	    st.st_ino != report_inode)
		return;
	snprintf(report.text, sizeof(report.text), "%s", text);
	TEMP_FAILURE_RETRY(write(report_fd, &report, sizeof(report)));
}
