// SPDX-License-Identifier: MIT
#include "tools/launch/programs.h"

#include <stdio.h>
#include <string.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"

#define SBIN_PATH "/usr/local/sbin:/usr/sbin:/sbin"
#define PROGRAM_SIZE_LIMIT (64 * MIB)

static bool has_text(const struct blob *bytes, const char *text, size_t size)
{
	return bytes->size && memmem(bytes->data, bytes->size, text, size);
}

/* SystemTap's is a script that writes this name into the headers that it makes. */
static bool is_systemtap(const char *path)
{
	auto_blob struct blob bytes = { 0 };
	struct error unused;

	file_load(path, PROGRAM_SIZE_LIMIT, &bytes, &unused);
	return has_text(&bytes, "<sys/sdt.h>", strlen("<sys/sdt.h>")) &&
	       memcmp(bytes.data, "#!", 2) == 0;
}

const char *programs_why_out_of_reach(const char *path)
{
	auto_blob struct blob bytes = { 0 };
	struct error unused;
	struct stat st;

	if (stat(path, &st) == 0 && ((st.st_mode & S_ISUID && st.st_uid != getuid()) ||
				     (st.st_mode & S_ISGID && st.st_gid != getgid())))
		return "it is set-user-ID or set-group-ID";
	file_load(path, PROGRAM_SIZE_LIMIT, &bytes, &unused);
	/* The first text is libdtrace's own, for the variables that set its options. */
	if (has_text(&bytes, "DTRACE_OPT_", sizeof("DTRACE_OPT_")) &&
	    !has_text(&bytes, "libdtrace.so", strlen("libdtrace.so")))
		return "it has libdtrace linked statically";
	return NULL;
}

void programs_find_library(const char *name, char path[PATH_MAX])
{
	char *slash = realpath("/proc/self/exe", path) ? strrchr(path, '/') : NULL;

	if (slash)
		snprintf(slash, PATH_MAX - (slash - path), "/%s", name);
	if (!slash || access(path, F_OK))
		snprintf(path, PATH_MAX, DTCACHE_LIBEXECDIR "/%s", name);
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
			return strdup(path);
	}
	return NULL;
}

char *programs_find_dtrace(void)
{
	char *found = search(getenv("PATH"));

	return found ? found : search(SBIN_PATH);
}
