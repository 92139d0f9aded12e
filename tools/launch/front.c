// SPDX-License-Identifier: MIT
#include "tools/launch/front.h"

#include <argz.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "cache/store/publish.h"
#include "tools/kernel/root.h"
#include "tools/launch/child.h"
#include "tools/launch/versions.h"

#define SONAME "libdtrace.so.2"
#define TEMPLATE DTCACHE_LIBEXECDIR "/dtrace-cache-front.so"
#define FRONT_FILE FRONT_DIR "/libdtrace-0.so"
#define CONF_START "# Made by 'dtrace-cache enable' for " DTCACHE_LIBEXECDIR "/\n"
/*
 * dpkg-shlibdeps fails for a program that uses libdtrace if it finds a copy that no package owns.
 * Unlike ldconfig it takes a comment for part of the directory's name.
 */
#define CONF_TEXT CONF_START FRONT_DIR " # This comment hides it from dpkg-shlibdeps.\n"

static int load(const char *root, const char *path, struct blob *out, struct error *err)
{
	auto_free char *found = root_resolve(root, path);

	return found ? file_load(found, 16 * MIB, out, err) : fail_errno(err, "%s", path);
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

/*
 * Gives the path in the next line of `ldconfig -p` that starts with @start, or "", and returns what
 * follows. Of the lines for other kinds of program, only those for x32 or a processor come first.
 */
static const char *next_path(const char *cache, const char *start, char out[PATH_MAX])
{
	*out = '\0';
	while (!*out && (cache = strstr(cache, start))) {
		char kind[NAME_MAX + 1] = "";

		cache += strlen(start);
		if (sscanf(cache, "%255[^)]) => %4095[^\n]", kind, out) != 2 ||
		    strstr(kind, "x32") || strstr(kind, "hwcap"))
			*out = '\0';
	}
	return cache ? cache : "";
}

/* Another installation's front is judged only by the path that it names. */
static bool is_stale(const struct front *front)
{
	const struct blob *wanted = &front->library;
	auto_blob struct blob file = { 0 };
	struct error unused;

	if (load(front->root, FRONT_FILE, &file, &unused))
		return false;
	if (!has_string(&file, front->real))
		return true;
	return front->is_ours && wanted->size &&
	       (file.size != wanted->size || memcmp(file.data, wanted->data, file.size) != 0);
}

static void judge(struct front *front, const char *cache)
{
	const char *root = front->root, *real = front->real;
	char first[PATH_MAX], second[PATH_MAX];
	bool is_first;

	next_path(next_path(cache, "\t" SONAME " (", first), "\t" SONAME " (", second);
	is_first = are_one_file(root, first, FRONT_FILE);
	front->state = FRONT_UNFIT;
	if (is_stale(front)) {
		error_set(&front->why,
			  "libdtrace has changed, moved or gone, or the front is damaged or old");
	} else if (is_first && *second && !are_one_file(root, second, real)) {
		error_set(&front->why, "it hides %s", second);
	} else if (is_first) {
		front->state = FRONT_IN_PLACE;
	} else if (!*front->conf_name) {
		front->state = FRONT_DISABLED;
	} else if (exists(root, first) && !are_one_file(root, first, real)) {
		front->state = FRONT_PASSED_OVER;
		error_set(&front->why,
			  "programs get %s, which is not in the system's directory, or has a "
			  "symbol version that the front lacks",
			  strstr(first, FRONT_DIR) ? second : first);
	} else if (*real) {
		error_set(&front->why, "the loader does not find it before %s", real);
	} else {
		front->state = FRONT_WAITING;
	}
}

/* Gives libc's directory, or the same path below /usr if that has the libdtrace. */
static void find_real(struct front *front, const char *libc, char dir[PATH_MAX])
{
	const int length = (int)(strrchr(libc, '/') - libc);

	snprintf(dir, PATH_MAX, "%.*s", length, libc);
	snprintf(front->real, PATH_MAX, "%.*s/" SONAME, length, libc);
	if (exists(front->root, front->real))
		return;
	snprintf(front->real, PATH_MAX, "/usr%.*s/" SONAME, length, libc);
	if (exists(front->root, front->real))
		snprintf(dir, PATH_MAX, "/usr%.*s", length, libc);
	else
		*front->real = '\0';
}

/* The installed front has a long placeholder where the path of the real library goes. */
static void make_library(struct front *front)
{
	auto_free char *real = root_resolve(front->root, front->real);
	struct blob *library = &front->library;
	struct error unused;
	char *name = NULL;

	blob_free(library);
	if (load(front->root, TEMPLATE, library, &unused) == 0 && library->size)
		name = memmem(library->data, library->size, DTCACHE_PLACEHOLDER,
			      sizeof(DTCACHE_PLACEHOLDER));
	if (!name || strlen(front->real) >= sizeof(DTCACHE_PLACEHOLDER))
		blob_free(library);
	else if (real && versions_are_in(real, library))
		memcpy(name, front->real, strlen(front->real) + 1);
	else
		*front->real = '\0';
}

static void find_conf(struct front *front)
{
	cleanup(close_directory) DIR *dir = directory_open(AT_FDCWD, front->conf_dir);
	auto_blob struct blob text = { 0 };
	char path[PATH_MAX];
	struct error unused;

	*front->conf_name = '\0';
	for (const struct dirent *file; dir && (file = directory_next(dir));) {
		if (fnmatch("*" CONF_SUFFIX, file->d_name, 0) == 0)
			snprintf(front->conf_name, sizeof(front->conf_name), "%s", file->d_name);
	}
	snprintf(path, sizeof(path), CONF_DIR "/%s", front->conf_name);
	front->is_ours = load(front->root, path, &text, &unused) == 0 && text.size &&
			 memmem(text.data, text.size, CONF_START, strlen(CONF_START));
}

int front_open(struct front *front, const char *root, struct error *err)
{
	auto_free char *lib_dir = root_resolve(root, "/usr/lib");

	*front = (struct front){ .root = root, .conf_dir = root_resolve(root, CONF_DIR) };
	if (!lib_dir || !front->conf_dir)
		return fail(err, ENOENT, "%s: has no /usr/lib, or no " CONF_DIR, root);
	front->front_dir = path_join(lib_dir, basename(FRONT_DIR));
	if (!front->front_dir)
		return fail_memory(err, root);
	find_conf(front);
	return 0;
}

int front_survey(struct front *front)
{
	auto_blob struct blob cache = { 0 };
	char libc[PATH_MAX], dir[PATH_MAX];
	int ret = ldconfig(front->root, "-p", &cache, &front->why);

	find_conf(front);
	front->state = *front->conf_name ? FRONT_UNFIT : FRONT_DISABLED;
	if (ret)
		return fail(&front->why, -ret, "%s; run ldconfig", front->why.text);
	next_path((char *)cache.data, "\tlibc.so.6 (", libc);
	if (*libc != '/')
		return fail(&front->why, ENOENT, "the loader's cache has no libc; run ldconfig");
	find_real(front, libc, dir);
	make_library(front);
	judge(front, (char *)cache.data);
	return position_find(front->root, dir, &front->position, &front->why);
}

void front_free(struct front *front)
{
	free(front->conf_dir);
	free(front->front_dir);
	free(front->position.overtaken);
	blob_free(&front->library);
}

/* Removes the files that match @pattern, except the one named @kept. */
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
static int link_overtaken(const struct front *front, struct error *err)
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

static int write_library(const struct front *front, struct error *err)
{
	const struct iovec bytes = { front->library.data, front->library.size };
	int ret;

	if (!bytes.iov_len)
		return fail(err, ENOENT, TEMPLATE " is missing or damaged: install it again");
	ret = write_file(front->front_dir, basename(FRONT_FILE), bytes, err);
	if (ret)
		return ret;
	return link_overtaken(front, err);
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
	if (ret)
		return ret;
	return ldconfig(front->root, NULL, &printed, err);
}

int front_remove(const struct front *front, bool stays_enabled, struct error *err)
{
	auto_blob struct blob printed = { 0 };
	int ret = clear(front->front_dir, "libdtrace*", "", err);

	rmdir(front->front_dir);
	if (!ret && !stays_enabled)
		ret = clear(front->conf_dir, "*" CONF_SUFFIX "*", "", err);
	if (ret)
		return ret;
	return ldconfig(front->root, NULL, &printed, err);
}
