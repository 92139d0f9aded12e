// SPDX-License-Identifier: MIT
#include "tools/enable/runner.h"

#include <stdio.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "cache/base/text.h"
#include "tools/cli/contains.h"

#define SBIN_PATH "/usr/local/sbin:/usr/sbin:/sbin"
#define PROGRAM_SIZE_LIMIT (64 * MIB)

/* SystemTap's is a script that writes this name into the headers that it makes. */
static bool is_systemtap(const char *path)
{
	auto_blob struct blob bytes = { 0 };

	file_load(path, PROGRAM_SIZE_LIMIT, &bytes, IGNORED);
	return contains_text(&bytes, "<sys/sdt.h>") && memcmp(bytes.data, "#!", 2) == 0;
}

const char *runner_why_out_of_reach(const char *path)
{
	auto_blob struct blob bytes = { 0 };
	struct stat st;

	if (stat(path, &st) == 0 && ((st.st_mode & S_ISUID && st.st_uid != getuid()) ||
				     (st.st_mode & S_ISGID && st.st_gid != getgid())))
		return "it is set-user-ID or set-group-ID";
	file_load(path, PROGRAM_SIZE_LIMIT, &bytes, IGNORED);
	/* The first text is libdtrace's own, for the variables that set its options. */
	if (contains_bytes(&bytes, "DTRACE_OPT_", sizeof("DTRACE_OPT_")) &&
	    !contains_text(&bytes, "libdtrace.so"))
		return "it has libdtrace linked statically";
	return NULL;
}

static char *search(const char *directories)
{
	char path[PATH_MAX];
	struct stat st;

	while (directories) {
		const char *dir = directories;
		const int length = (int)strcspn(dir, ":");

		directories = dir[length] ? dir + length + 1 : NULL;
		snprintf(path, sizeof(path), "%.*s/dtrace", length ?: 1, length ? dir : ".");
		if (stat(path, &st) == 0 && S_ISREG(st.st_mode) && access(path, X_OK) == 0 &&
		    !is_systemtap(path))
			return xstrdup(path);
	}
	return NULL;
}

char *runner_find_dtrace(void)
{
	char *found = search(getenv("PATH"));

	return found ? found : search(SBIN_PATH);
}

void runner_set_variable(const char *name, const char *value)
{
	if (!value)
		unsetenv(name);
	else if (setenv(name, value, 1))
		out_of_memory();
}

const char *runner_last_error(const char *printed)
{
	const char *found = starts_with(printed, DTRACE_ERROR_PREFIX) ? printed : NULL;

	for (const char *at = printed; (at = strstr(at, "\n" DTRACE_ERROR_PREFIX)); at++)
		found = at + 1;
	return found;
}

const char *runner_last_line(const char *printed)
{
	const char *line = printed;

	for (const char *at = printed; (at = strchr(at, '\n')); at++) {
		if (at[1] && at[1] != '\n')
			line = at + 1;
	}
	return line;
}
