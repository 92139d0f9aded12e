// SPDX-License-Identifier: MIT
#include "tools/launch/programs.h"

#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>

#include "cache/base/file.h"

#define SELF "/proc/self/exe"
#define SYSTEM_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
#define SBIN_PATH "/usr/local/sbin:/usr/sbin:/sbin"
#define SYSTEMTAP_DTRACE "/usr/bin/dtrace"

/* Every program that is linked with this file has these bytes. Later versions must keep them. */
static const char mark[] = "dtrace-cache: this program only leads to DTrace";

static bool is_same_file(const char *path, const char *other)
{
	struct stat a, b;

	return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

static bool has_text(const struct blob *bytes, const char *text, size_t size)
{
	return bytes->size && memmem(bytes->data, bytes->size, text, size);
}

/* SystemTap's is a Python script that writes this name into the headers that it makes. */
static bool looks_like_systemtap(const struct blob *bytes)
{
	const uint8_t *end = bytes->size ? memchr(bytes->data, '\n', bytes->size) : NULL;

	return end && memmem(bytes->data, end - bytes->data, "python", strlen("python")) &&
	       has_text(bytes, "<sys/sdt.h>", strlen("<sys/sdt.h>"));
}

/* The first text is libdtrace's own, for the variables that set its options. */
static bool has_own_libdtrace(const struct blob *bytes)
{
	return has_text(bytes, "DTRACE_OPT_", sizeof("DTRACE_OPT_")) &&
	       !has_text(bytes, "libdtrace.so", strlen("libdtrace.so"));
}

enum program_kind programs_classify(const char *path)
{
	auto_blob struct blob bytes = { 0 };
	char target[PATH_MAX];
	struct error unused;

	if (realpath(path, target) && strcmp(basename(target), "dtrace-cache") == 0)
		return PROGRAM_OURS;
	file_load(path, PROGRAM_SIZE_LIMIT, &bytes, &unused);
	if (has_text(&bytes, mark, sizeof(mark)))
		return PROGRAM_OURS;
	if (has_text(&bytes, "dtrace_open", sizeof("dtrace_open")) || has_own_libdtrace(&bytes))
		return PROGRAM_DTRACE;
	if (looks_like_systemtap(&bytes) ||
	    (is_same_file(path, SYSTEMTAP_DTRACE) && !is_same_file(path, PACKAGED_DTRACE)))
		return PROGRAM_SYSTEMTAP;
	return PROGRAM_WRAPPER;
}

bool programs_is_ours(const char *path)
{
	return programs_classify(path) == PROGRAM_OURS;
}

bool programs_is_self(const char *path)
{
	return is_same_file(path, "/proc/self/exe");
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
	if (has_own_libdtrace(&bytes))
		return "it has libdtrace linked statically";
	return NULL;
}

bool programs_needs_its_path(const char *path)
{
	static const char *const signs[] = { "$0", "${0", "BASH_SOURCE" };
	auto_blob struct blob bytes = { 0 };
	struct error unused;

	if (file_load(path, PROGRAM_SIZE_LIMIT, &bytes, &unused) || bytes.size < 2)
		return false;
	if (memcmp(bytes.data, "#!", 2) != 0)
		return has_text(&bytes, "$ORIGIN", strlen("$ORIGIN"));
	for (size_t i = 0; i < ARRAY_SIZE(signs); i++) {
		if (has_text(&bytes, signs[i], strlen(signs[i])))
			return true;
	}
	return false;
}

/*
 * Without /proc, the kernel still tells which file it was asked to run. For a #! script that is the
 * script, and argv[0] is its interpreter.
 */
static const char *find_self(void)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as a number */
	const char *executed = (const char *)getauxval(AT_EXECFN);

	if (access(SELF, F_OK) == 0)
		return SELF;
	return executed && programs_is_ours(executed) ? executed : program_invocation_name;
}

void programs_find_own(const char *name, char path[PATH_MAX])
{
	char *slash = realpath(find_self(), path) ? strrchr(path, '/') : NULL;

	if (slash)
		snprintf(slash, PATH_MAX - (slash - path), "/%s", name);
	if (!slash || access(path, F_OK))
		snprintf(path, PATH_MAX, DTCACHE_LIBEXECDIR "/%s", name);
}

static bool is_file(const char *path)
{
	struct stat st;

	return stat(path, &st) == 0 && S_ISREG(st.st_mode);
}

/* Takes directories off the list until one has a file named dtrace that allows @mode. */
static bool next_dtrace(const char **directories, int mode, char path[PATH_MAX])
{
	while (*directories) {
		const char *dir = *directories;
		int length = (int)strcspn(dir, ":");

		*directories = dir[length] ? dir + length + 1 : NULL;
		snprintf(path, PATH_MAX, "%.*s/dtrace", length ?: 1, length ? dir : ".");
		if (is_file(path) && access(path, mode) == 0)
			return true;
	}
	return false;
}

/* The DTrace that our program at @path has displaced: by `enable`, or by dpkg-divert's default. */
static char *find_displaced(const char *path)
{
	char beside[PATH_MAX + sizeof(".distrib")];

	if (is_same_file(path, PACKAGED_DTRACE) && is_file(DIVERTED_DTRACE) &&
	    !programs_is_ours(DIVERTED_DTRACE))
		return strdup(DIVERTED_DTRACE);
	snprintf(beside, sizeof(beside), "%s.distrib", path);
	return is_file(beside) && !programs_is_ours(beside) ? strdup(beside) : NULL;
}

struct wanted {
	int mode; /* for access() */
	bool wrappers;
	const char *tried; /* wrappers that have led back to us, each between colons */
};

static bool is_wanted(const char *path, enum program_kind kind, const struct wanted *wanted)
{
	char item[PATH_MAX + 2];

	snprintf(item, sizeof(item), ":%s:", path);
	return kind == PROGRAM_DTRACE ||
	       (kind == PROGRAM_WRAPPER && wanted->wrappers && !strstr(wanted->tried, item));
}

static char *search_in(const char *directories, const struct wanted *wanted)
{
	char path[PATH_MAX], *found = NULL;

	while (!found && next_dtrace(&directories, wanted->mode, path)) {
		const enum program_kind kind = programs_classify(path);

		if (kind == PROGRAM_OURS)
			found = find_displaced(path);
		else if (is_wanted(path, kind, wanted))
			found = strdup(path);
	}
	return found;
}

static char *search(const char *directories, const struct wanted *wanted)
{
	return search_in(directories, wanted) ?: search_in(SBIN_PATH, wanted);
}

/* The part of PATH that starts at the first `dtrace` which is ours or the real one; or NULL. */
static const char *path_without_callers(void)
{
	const char *rest = getenv("PATH");
	char path[PATH_MAX];

	for (const char *from = rest; next_dtrace(&rest, X_OK, path); from = rest) {
		const enum program_kind kind = programs_classify(path);

		if (kind == PROGRAM_OURS || kind == PROGRAM_DTRACE)
			return from;
	}
	return NULL;
}

char *programs_find_dtrace(const char *tried)
{
	const char *path = getenv("PATH"), *tail;
	char *found;

	/* Whoever names the full path means that DTrace. If it is absent, only another will do. */
	if (is_same_file(find_self(), PACKAGED_DTRACE))
		return find_displaced(PACKAGED_DTRACE) ?:
			       search(path, &(struct wanted){ X_OK, false, tried });
	/*
	 * A wrapper that follows us on PATH would have run without us. Any other may be our caller,
	 * so it is the last resort, but for a file that may not be run, whose error will say so.
	 */
	tail = path_without_callers();
	found = tail ? search(tail, &(struct wanted){ X_OK, true, tried }) : NULL;
	found = found ?: search(path, &(struct wanted){ X_OK, false, tried });
	/* Somebody may have renamed the launcher, to put a wrapper of their own in its place. */
	if (!found && !tail && is_file(DIVERTED_DTRACE) && !programs_is_ours(DIVERTED_DTRACE))
		found = strdup(DIVERTED_DTRACE);
	found = found ?: search(path, &(struct wanted){ X_OK, true, tried });
	return found ?: search(path, &(struct wanted){ F_OK, true, tried });
}

char *programs_find_by_name(void)
{
	const char *const lists[] = { getenv("PATH"), SBIN_PATH };
	char path[PATH_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		for (const char *rest = lists[i]; next_dtrace(&rest, X_OK, path);) {
			if (programs_classify(path) != PROGRAM_SYSTEMTAP)
				return strdup(path);
		}
	}
	return NULL;
}

static bool first_is_ours(const char *directories)
{
	char path[PATH_MAX];

	return next_dtrace(&directories, X_OK, path) && programs_is_ours(path);
}

void programs_find_ways(struct ways *out)
{
	*out = (struct ways){ first_is_ours(getenv("PATH")), first_is_ours(SYSTEM_PATH),
			      programs_is_ours(PACKAGED_DTRACE) };
}
