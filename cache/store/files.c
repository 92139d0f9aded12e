// SPDX-License-Identifier: MIT
#include "cache/store/files.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "cache/base/file.h"
#include "cache/store/claim.h"

static const char *describe_type(mode_t mode)
{
	if (S_ISLNK(mode))
		return "a symbolic link";
	if (S_ISFIFO(mode))
		return "a FIFO";
	return S_ISDIR(mode) ? "a directory" : "a device or a socket";
}

static int check_file(const struct stat *st, const char *path, struct error *err)
{
	if (S_ISREG(st->st_mode))
		return file_check_trust(st, path, err);
	return fail(err, ERR_UNTRUSTED, "%s: not trusted: it is %s, not a regular file", path,
		    describe_type(st->st_mode));
}

int store_open_file(int dir, const char *name, const char *path, struct error *err)
{
	auto_close int fd = -1;
	struct stat st;

	/* Merely opening a device may do something, so look first. The descriptor decides. */
	if (fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW))
		return fail_errno(err, "%s", path);
	if (check_file(&st, path, err))
		return -ERR_UNTRUSTED;
	fd = TEMP_FAILURE_RETRY(
		openat(dir, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY));
	if (fd < 0 || fstat(fd, &st))
		return fail_errno(err, "%s", path);
	if (check_file(&st, path, err))
		return -ERR_UNTRUSTED;
	return take_fd(fd);
}

bool store_try_read(const struct store *store, const char *name, size_t limit, struct blob *out)
{
	struct error unused;
	auto_close int dir = store_open(store, &unused);
	auto_close int fd = -1;

	if (dir < 0)
		return false;
	fd = store_open_file(dir, name, name, &unused);
	return fd >= 0 && file_read(fd, name, limit, out, &unused) == 0;
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(((const struct stored_file *)left)->name,
		      ((const struct stored_file *)right)->name);
}

int store_list(const struct store *store, int dir, const char *prefix, stored_file_list *out,
	       struct error *err)
{
	cleanup(close_directory) DIR *listing = directory_open(dir, ".");
	const struct dirent *found;

	while (listing && (found = directory_next(listing))) {
		struct stored_file file = { 0 };

		if (strncmp(found->d_name, prefix, strlen(prefix)) != 0)
			continue;
		/* A file that cannot be looked at is listed too, so that opening it says why. */
		if (fstatat(dir, found->d_name, &file.st, AT_SYMLINK_NOFOLLOW) && errno == ENOENT)
			continue;
		snprintf(file.name, sizeof(file.name), "%s", found->d_name);
		if (vector_push(out, file))
			return fail_memory(err, store->path);
	}
	if (!listing || errno)
		return fail_errno(err, "%s: cannot list", store->path);
	vector_sort(out, compare_names);
	return 0;
}

int store_remove(int dir, const struct stored_file *file, bool dry_run)
{
	cleanup(claim_release) struct claim claim = CLAIM_NONE;
	struct stat now;

	if (!S_ISREG(file->st.st_mode))
		return -EBUSY;
	if (claim_suffix(file->name)) {
		int ret = claim_abandoned(&claim, dir, file->name);

		claim.name[0] = '\0';
		if (ret)
			return ret == -EWOULDBLOCK || ret == -ENOENT ? -EBUSY : ret;
	}
	if (fstatat(dir, file->name, &now, AT_SYMLINK_NOFOLLOW) || now.st_ino != file->st.st_ino)
		return -EBUSY;
	if (dry_run || unlinkat(dir, file->name, 0) == 0)
		return 0;
	return errno == ENOENT ? -EBUSY : negative_errno();
}
