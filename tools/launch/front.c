// SPDX-License-Identifier: MIT
#include "tools/launch/front.h"

#include <argz.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "cache/kernel/root.h"
#include "cache/store/publish.h"
#include "tools/launch/child.h"

#define SONAME "libdtrace.so.2"
#define TEMPLATE DTCACHE_LIBEXECDIR "/dtrace-cache-front.so"
#define FRONT_FILE FRONT_DIR "/libdtrace-0.so"
#define CONF_TEXT "# Made by 'dtrace-cache enable' for " DTCACHE_LIBEXECDIR "/\n" FRONT_DIR "\n"

static int load(const char *root, const char *path, struct blob *out, struct error *err)
{
	auto_free char *found = root_resolve(root, path);

	return found ? file_load(found, MIB, out, err) : fail_errno(err, "%s", path);
}

static bool holds(const char *root, const char *path, const char *bytes, size_t size)
{
	auto_blob struct blob file = { 0 };
	struct error unused;

	return load(root, path, &file, &unused) == 0 && memmem(file.data, file.size, bytes, size);
}

static bool are_one_file(const char *root, const char *path, const char *other)
{
	auto_free char *a = root_resolve(root, path), *b = root_resolve(root, other);

	return *path && *other && a && b && strcmp(a, b) == 0;
}

static bool exists(const char *root, const char *path)
{
	return are_one_file(root, path, path);
}

/* It is the root's own, since ours would leave out the libraries of another architecture. */
static int ldconfig(const char *root, char *option, struct blob *printed, struct error *err)
{
	auto_free char *program = root_resolve(root, "/sbin/ldconfig");
	char *const argv[] = { program, "-r", (char *)root, option, NULL };

	if (!program)
		return fail_errno(err, "/sbin/ldconfig below %s", root);
	return child_run(argv, printed, err);
}

/* Gives the path in the next line for @name, as "\tNAME (", of `ldconfig -p`; or "". */
static const char *next_path(const char *cache, const char *name, char out[PATH_MAX])
{
	const char *line = strstr(cache, name), *arrow = line ? strstr(line, " => ") : NULL;
	const char *path = arrow ? arrow + strlen(" => ") : "";

	snprintf(out, PATH_MAX, "%.*s", (int)strcspn(path, "\n"), path);
	return path;
}

static void judge(struct front *front, const char *cache)
{
	const char *root = front->root, *real = front->real;
	char first[PATH_MAX], second[PATH_MAX];
	bool is_first;

	next_path(next_path(cache, "\t" SONAME " (", first), "\t" SONAME " (", second);
	is_first = are_one_file(root, first, FRONT_FILE);
	front->state = FRONT_UNFIT;
	if (exists(root, FRONT_FILE) &&
	    !(*real && holds(root, FRONT_FILE, real, strlen(real) + 1))) {
		error_set(&front->why, "it stands for a libdtrace that has moved or gone");
	} else if (is_first && *second && !are_one_file(root, second, real)) {
		error_set(&front->why, "it hides %s", second);
	} else if (is_first) {
		front->state = FRONT_IN_PLACE;
	} else if (!*front->position.present) {
		front->state = FRONT_DISABLED;
	} else if (exists(root, first) && !are_one_file(root, first, real)) {
		front->state = FRONT_PASSED_OVER;
		error_set(&front->why, "programs get %s, which is not the system's libdtrace",
			  strstr(first, FRONT_DIR) ? second : first);
	} else if (*real) {
		error_set(&front->why, "the loader does not find it before %s", real);
	} else {
		front->state = FRONT_WAITING;
	}
}

/* Turns @path, which is libc's, into the system's directory. That may have a twin below /usr. */
static void find_real(struct front *front, char path[PATH_MAX])
{
	*strrchr(path, '/') = '\0';
	snprintf(front->real, PATH_MAX, "%.*s/" SONAME, NAME_MAX, path);
	if (!exists(front->root, front->real))
		snprintf(front->real, PATH_MAX, "/usr%.*s/" SONAME, NAME_MAX, path);
	if (exists(front->root, front->real))
		snprintf(path, strlen(front->real) - strlen(SONAME), "%s", front->real);
	else
		*front->real = '\0';
}

int front_survey(struct front *front, const char *root, struct error *err)
{
	auto_free char *lib_dir = root_resolve(root, "/usr/lib");
	auto_blob struct blob cache = { 0 };
	char path[PATH_MAX];
	int ret = ldconfig(root, "-p", &cache, err);

	front_free(front);
	*front = (struct front){ .root = root, .conf_dir = root_resolve(root, CONF_DIR) };
	if (ret)
		return ret;
	next_path((char *)cache.data, "\tlibc.so.6 (", path);
	if (*path != '/' || !lib_dir || !front->conf_dir)
		return fail(err, ENOENT, "%s: has no " CONF_DIR ", or its loader knows no libc",
			    root);
	front->front_dir = path_join(lib_dir, basename(FRONT_DIR));
	if (!front->front_dir)
		return fail_memory(err, root);
	find_real(front, path);
	ret = position_find(root, path, &front->position, err);
	snprintf(path, sizeof(path), CONF_DIR "/%s", front->position.present);
	front->is_ours = holds(root, path, CONF_TEXT, strcspn(CONF_TEXT, "\n"));
	judge(front, (char *)cache.data);
	return ret;
}

void front_free(struct front *front)
{
	free(front->conf_dir);
	free(front->front_dir);
	free(front->position.overtaken);
}

/* Removes the files that match, but for the one named @kept. */
static int clear(const char *path, const char *pattern, const char *kept, struct error *err)
{
	cleanup(close_directory) DIR *dir = directory_open(AT_FDCWD, path);

	if (!dir)
		return errno == ENOENT ? 0 : fail_errno(err, "%s", path);
	for (const struct dirent *file; (file = directory_next(dir));) {
		if (fnmatch(pattern, file->d_name, 0) == 0 && strcmp(file->d_name, kept) != 0 &&
		    unlinkat(dirfd(dir), file->d_name, 0))
			return fail_errno(err, "%s/%s: cannot remove", path, file->d_name);
	}
	return 0;
}

static int write_file(const char *dir, const char *name, struct iovec bytes, struct error *err)
{
	auto_close int fd = -1;
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", dir, name);
	fd = publish_at(path, &(struct file_contents){ &bytes, 1, .mode = 0644 }, err);
	return fd < 0 ? fd : 0;
}

/*
 * Of the files with one soname in a directory, ldconfig takes the one with the highest number. So
 * a link gives way to a libdtrace that is put, at any time, into a directory that we overtake.
 * ldconfig leaves a link that leads nowhere alone if its name ends in ".so".
 */
static int give_way(const struct front *front, struct error *err)
{
	const struct position *p = &front->position;
	size_t rank = argz_count(p->overtaken, p->overtaken_size);
	char link[PATH_MAX], target[PATH_MAX];

	for (const char *dir = NULL; (dir = argz_next(p->overtaken, p->overtaken_size, dir));) {
		snprintf(link, sizeof(link), "%s/libdtrace-%zu.so", front->front_dir, rank--);
		snprintf(target, sizeof(target), "%s/" SONAME, dir);
		if (symlink(target, link))
			return fail_errno(err, "%s", link);
	}
	return 0;
}

/* The template has a long placeholder where the path of the real library goes. */
static int write_library(const struct front *front, struct error *err)
{
	auto_blob struct blob library = { 0 };
	int ret = load(front->root, TEMPLATE, &library, err);
	char *name;

	if (ret)
		return ret;
	name = memmem(library.data, library.size, DTCACHE_PLACEHOLDER, sizeof(DTCACHE_PLACEHOLDER));
	if (!name || strlen(front->real) >= sizeof(DTCACHE_PLACEHOLDER))
		return fail(err, EINVAL, TEMPLATE ": has no room for the path %s", front->real);
	memcpy(name, front->real, strlen(front->real) + 1);
	ret = write_file(front->front_dir, basename(FRONT_FILE),
			 (struct iovec){ library.data, library.size }, err);
	return ret ? ret : give_way(front, err);
}

int front_write(const struct front *front, struct error *err)
{
	const struct iovec conf = { CONF_TEXT, strlen(CONF_TEXT) };
	auto_blob struct blob printed = { 0 };
	int ret = clear(front->front_dir, "libdtrace*", "", err);

	if (!ret && *front->real)
		ret = write_library(front, err);
	if (!ret)
		ret = write_file(front->conf_dir, front->position.name, conf, err);
	if (!ret)
		ret = clear(front->conf_dir, "*" CONF_SUFFIX, front->position.name, err);
	return ret ? ret : ldconfig(front->root, NULL, &printed, err);
}

int front_remove(const struct front *front, bool stays_enabled, struct error *err)
{
	auto_blob struct blob printed = { 0 };
	int ret = clear(front->front_dir, "libdtrace*", "", err);

	rmdir(front->front_dir);
	if (!ret && !stays_enabled)
		ret = clear(front->conf_dir, "*" CONF_SUFFIX "*", "", err);
	return ret ? ret : ldconfig(front->root, NULL, &printed, err);
}
