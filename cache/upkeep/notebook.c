// SPDX-License-Identifier: MIT
#include "cache/upkeep/notebook.h"

#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>

#include "cache/base/file.h"
#include "cache/source/hash.h"
#include "cache/store/files.h"

#define IN_RUN "/run/dtrace-cache"
#define IN_SHM "/dev/shm/dtrace-cache-"
#define DIRECTORY_FLAGS (O_RDONLY | O_DIRECTORY | O_CLOEXEC)

/* The paths of the notebooks, in order. */
struct shelf {
	const char *paths[4]; /* up to a NULL */
	char own[sizeof(IN_SHM) + 10];
};

static void find_shelf(struct shelf *out)
{
	const char *named = secure_getenv(NOTEBOOK_VARIABLE);
	const uid_t user = geteuid();

	if (named && *named) {
		*out = (struct shelf){ .paths = { named } };
		return;
	}
	*out = (struct shelf){ .paths = { IN_RUN, out->own, user ? IN_SHM "0" : NULL } };
	snprintf(out->own, sizeof(out->own), IN_SHM "%u", user);
}

/* A chroot or a container may share /dev/shm with its host, and has other stores at the same paths.
 */
static void find_prefix(const struct stores *stores, struct notebook *out)
{
	const char *path = stores->list[0].path;
	char real[PATH_MAX];
	struct stat root = { 0 };

	stat("/", &root);
	if (realpath(path, real))
		path = real;
	snprintf(out->prefix, sizeof(out->prefix), "%016" PRIx64 ".",
		 hash_mix((uint64_t)root.st_dev << 32 ^ root.st_ino, path, strlen(path)));
}

static int check_in_memory(int fd, const char *path, struct error *err)
{
	struct statfs fs;

	if (fstatfs(fd, &fs))
		return fail_errno(err, "%s", path);
	if (fs.f_type != TMPFS_MAGIC && (unsigned int)fs.f_type != RAMFS_MAGIC)
		return fail(err, EXDEV, "%s: is not on a tmpfs", path);
	if (fs.f_flags & ST_RDONLY)
		return fail(err, EROFS, "%s: is read-only", path);
	if (fs.f_blocks && !fs.f_bavail)
		return fail(err, ENOSPC, "%s: is full", path);
	return 0;
}

/* Anybody may have made a directory of that name in /dev/shm. */
static int open_trusted(const char *path, struct stat *st, struct error *err)
{
	auto_close int dir = open(path, DIRECTORY_FLAGS | O_NOFOLLOW);

	if (dir < 0 || fstat(dir, st))
		return fail_errno(err, "%s", path);
	return file_check_trust(st, path, err) ? -ERR_UNTRUSTED : take_fd(dir);
}

static int open_own(const char *path, struct error *err)
{
	struct stat st;
	auto_close int dir = open_trusted(path, &st, err);
	int ret;

	if (dir < 0)
		return dir;
	if (st.st_uid != geteuid())
		return fail(err, EACCES, "%s: belongs to another user", path);
	ret = check_in_memory(dir, path, err);
	return ret ? ret : take_fd(dir);
}

static int check_can_make(const char *path, struct error *err)
{
	auto_close int dir = -1;
	char copy[PATH_MAX];
	const char *above;

	snprintf(copy, sizeof(copy), "%s", path);
	above = dirname(copy);
	dir = open(above, DIRECTORY_FLAGS);
	if (dir < 0 || access(above, W_OK))
		return fail_errno(err, "%s", above);
	return check_in_memory(dir, above, err);
}

struct notebook notebook_open(const struct stores *stores)
{
	struct notebook notebook = { .dir = -1 };
	struct error unused;
	struct shelf shelf;

	if (!stores->count)
		return notebook;
	find_shelf(&shelf);
	for (const char **path = shelf.paths; *path && notebook.dir < 0; path++) {
		int dir = open_own(*path, &unused);

		if (dir == -ENOENT && check_can_make(*path, &unused) == 0) {
			if (mkdir(*path, 0755) == 0)
				chmod(*path, 0755);
			dir = open_own(*path, &unused);
		}
		notebook.dir = dir < 0 ? -1 : dir;
	}
	if (notebook.dir >= 0)
		find_prefix(stores, &notebook);
	return notebook;
}

void notebook_close(struct notebook *notebook)
{
	close_descriptor(&notebook->dir);
}

int notebook_check_writable(struct error *err)
{
	struct error later;
	struct shelf shelf;

	find_shelf(&shelf);
	for (const char **path = shelf.paths; *path; path++) {
		struct error *why_not = path == shelf.paths ? err : &later;
		auto_close int dir = open_own(*path, why_not);

		if (dir >= 0 || (dir == -ENOENT && check_can_make(*path, why_not) == 0))
			return 0;
		if (path == shelf.paths + 1)
			error_set(err, "%s; %s", err->text, later.text);
	}
	return -EROFS;
}

void notebook_write(const struct notebook *notebook, const char *name, int flags, const void *data,
		    size_t size)
{
	char file[NAME_MAX + 1];
	auto_close int fd = -1;
	struct rlimit limit;
	struct stat st;

	if (notebook->dir < 0)
		return;
	snprintf(file, sizeof(file), "%s%s", notebook->prefix, name);
	fd = openat(notebook->dir, file,
		    flags | O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0644);
	if (fd < 0 || fstat(fd, &st) || !S_ISREG(st.st_mode) || getrlimit(RLIMIT_FSIZE, &limit))
		return;
	if ((st.st_mode & 0777) != 0644)
		fchmod(fd, 0644);
	/* Past the limit a write raises SIGXFSZ. Others may append in between, hence the margin. */
	if (st.st_size + size + 4096 <= limit.rlim_cur)
		TEMP_FAILURE_RETRY(write(fd, data, size));
}

void notebook_visit(const struct stores *stores, const char *name, note_visitor *visit, void *arg)
{
	char file[NAME_MAX + 1];
	struct notebook named;
	struct shelf shelf;

	if (!stores->count)
		return;
	find_shelf(&shelf);
	find_prefix(stores, &named);
	snprintf(file, sizeof(file), "%s%s", named.prefix, name);
	for (const char **path = shelf.paths; *path; path++) {
		struct error unused;
		struct stat st;
		auto_close int dir = open_trusted(*path, &st, &unused);
		auto_close int fd = dir < 0 ? -1 : store_open_file(dir, file, file, &unused);

		if (fd >= 0 && fstat(fd, &st) == 0)
			visit(arg, fd, &st);
	}
}

void notebook_clear(const struct stores *stores)
{
	struct notebook named;
	struct shelf shelf;

	if (!stores->count)
		return;
	find_shelf(&shelf);
	find_prefix(stores, &named);
	for (const char **path = shelf.paths; *path; path++) {
		auto_vector stored_file_list files = { 0 };
		struct error unused;
		auto_close int dir = open_own(*path, &unused);

		if (dir < 0)
			continue;
		store_list(&(struct store){ .path = (char *)*path }, dir, named.prefix, &files,
			   &unused);
		for_each(file, &files)
			store_remove(dir, file, false);
		rmdir(*path);
	}
}
