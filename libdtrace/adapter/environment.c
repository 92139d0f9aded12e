// SPDX-License-Identifier: MIT
#include "libdtrace/adapter/environment.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "cache/base/cleanup.h"
#include "libdtrace/adapter/next.h"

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

const char *environment_restore(void)
{
	static const char *cache_dir;
	static bool done;

	if (!done) {
		done = true;
		/* The string is the process's own from its start, and outlives the variable. */
		cache_dir = secure_getenv(EXEC_DIR_VARIABLE);
		unsetenv(EXEC_DIR_VARIABLE);
		take_out(ADDED_PREFIX "LD_PRELOAD");
		take_out(ADDED_PREFIX "LD_LIBRARY_PATH");
	}
	return cache_dir;
}

__attribute__((constructor)) static void restore_early(void)
{
	if (next_symbol("dtrace_open"))
		environment_restore();
}
