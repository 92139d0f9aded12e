// SPDX-License-Identifier: MIT
#include "tools/launch/programs.h"

#include <stdio.h>
#include <string.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"

#define SELF "/proc/self/exe"
#define SYSTEM_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
/* Not the others: SystemTap has a /usr/bin/dtrace of its own. */
#define SBIN_PATH "/usr/local/sbin:/usr/sbin:/sbin"

/* Every program that is linked with this file has these bytes. Later versions must keep them. */
static const char mark[] = "dtrace-cache: this program only leads to DTrace";

void programs_find_own(const char *name, char path[PATH_MAX])
{
	char *slash = realpath(SELF, path) ? strrchr(path, '/') : NULL;

	if (slash)
		snprintf(slash, PATH_MAX - (slash - path), "/%s", name);
	if (!slash || access(path, F_OK))
		snprintf(path, PATH_MAX, DTCACHE_LIBEXECDIR "/%s", name);
}

bool programs_is_ours(const char *path)
{
	auto_blob struct blob bytes = { 0 };
	char target[PATH_MAX];
	struct error unused;

	if (realpath(path, target) && strcmp(basename(target), "dtrace-cache") == 0)
		return true;
	return file_load(path, 64 * MIB, &bytes, &unused) == 0 && bytes.size &&
	       memmem(bytes.data, bytes.size, mark, sizeof(mark));
}

static bool is_program(const char *path)
{
	struct stat st;

	return stat(path, &st) == 0 && S_ISREG(st.st_mode) && access(path, X_OK) == 0;
}

/* Takes directories off the list until one has a program named dtrace. */
static bool next_dtrace(const char **directories, char path[PATH_MAX])
{
	while (*directories) {
		const char *dir = *directories;
		int length = (int)strcspn(dir, ":");

		*directories = dir[length] ? dir + length + 1 : NULL;
		snprintf(path, PATH_MAX, "%.*s/dtrace", length ?: 1, length ? dir : ".");
		if (is_program(path))
			return true;
	}
	return false;
}

static bool is_same_file(const char *path, const char *other)
{
	struct stat a, b;

	return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

/* The DTrace that our program at @path has displaced: by `enable`, or by dpkg-divert's default. */
static char *find_displaced(const char *path)
{
	char beside[PATH_MAX + sizeof(".distrib")];

	if (is_same_file(path, PACKAGED_DTRACE) && is_program(DIVERTED_DTRACE) &&
	    !programs_is_ours(DIVERTED_DTRACE))
		return strdup(DIVERTED_DTRACE);
	snprintf(beside, sizeof(beside), "%s.distrib", path);
	return is_program(beside) && !programs_is_ours(beside) ? strdup(beside) : NULL;
}

static char *search(const char *directories)
{
	char path[PATH_MAX], *found = NULL;

	while (!found && next_dtrace(&directories, path))
		found = programs_is_ours(path) ? find_displaced(path) : strdup(path);
	return found;
}

char *programs_find_dtrace(void)
{
	/* Whoever names the full path means that DTrace, whatever PATH says. */
	char *found = is_same_file(SELF, PACKAGED_DTRACE) ? find_displaced(PACKAGED_DTRACE) : NULL;

	return found ?: search(getenv("PATH")) ?: search(SBIN_PATH);
}

static bool first_is_ours(const char *directories)
{
	char path[PATH_MAX];

	return next_dtrace(&directories, path) && programs_is_ours(path);
}

void programs_find_ways(struct ways *out)
{
	*out = (struct ways){ first_is_ours(getenv("PATH")), first_is_ours(SYSTEM_PATH),
			      programs_is_ours(PACKAGED_DTRACE) };
}
