// SPDX-License-Identifier: MIT
#include "cache/base/file.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "cache/base/limits.h"

int file_open(const char *path, struct error *err)
{
	auto_close int fd = TEMP_FAILURE_RETRY(
		openat(AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
	struct stat st;

	if (fd < 0 || fstat(fd, &st))
		return fail_errno(err, "%s", path);
	if (!S_ISREG(st.st_mode))
		return fail(err, ERR_MALFORMED, "%s: not a regular file", path);
	return take_fd(fd);
}

bool file_is_in_sysfs(int fd)
{
	struct statfs fs;

	return fstatfs(fd, &fs) == 0 && fs.f_type == SYSFS_MAGIC;
}

static int too_large(const char *path, size_t limit, struct error *err)
{
	return fail(err, ERR_LIMIT, "%s: larger than the limit of %zu MiB", path, limit / MIB);
}

int file_read(int fd, const char *path, size_t limit, struct blob *out, struct error *err)
{
	auto_blob struct blob bytes = { 0 };
	struct stat st;

	if (fstat(fd, &st))
		return fail_errno(err, "%s", path);
	if ((uint64_t)st.st_size > limit)
		return too_large(path, limit, err);

	/* sysfs reads a page a call. From Linux 6.16 on, vmlinux's BTF can be mapped instead. */
	if (st.st_size >= MIB && file_is_in_sysfs(fd)) {
		void *data = mmap(NULL, st.st_size, PROT_READ, MAP_PRIVATE, fd, 0);

		if (data != MAP_FAILED) {
			*out = (struct blob){ .data = data, .size = st.st_size, .mapped = true };
			return 0;
		}
	}

	for (size_t room = st.st_size + 1;; room = 1) {
		ssize_t got;

		if (blob_reserve(&bytes, room))
			return fail_memory(err, path);
		got = TEMP_FAILURE_RETRY(pread(fd, bytes.data + bytes.size,
					       bytes.capacity - bytes.size, (off_t)bytes.size));
		if (got < 0)
			return fail_errno(err, "%s: cannot read", path);
		if (got == 0)
			break;
		bytes.size += got;
		if (bytes.size > limit)
			return too_large(path, limit, err);
	}
	*out = blob_take(&bytes);
	return 0;
}

int file_load(const char *path, size_t limit, struct blob *out, struct error *err)
{
	auto_close int fd = file_open(path, err);

	return fd < 0 ? fd : file_read(fd, path, limit, out, err);
}

int file_check_readable(int fd, const char *path, uint64_t offset, uint64_t size, struct error *err)
{
	char unused[32 * 1024];

	for (ssize_t got; size; offset += got, size -= got) {
		got = TEMP_FAILURE_RETRY(
			pread(fd, unused, MIN(size, sizeof(unused)), (off_t)offset));
		if (got < 0)
			return fail_errno(err, "%s: cannot read", path);
		if (got == 0)
			return fail(err, ERR_DAMAGED, "%s: damaged: it is cut short", path);
	}
	return 0;
}

int file_load_number(const char *path, uint64_t *out, struct error *err)
{
	auto_close int fd = file_open(path, err);
	char text[32] = "", *end;

	if (fd < 0)
		return fd;
	if (TEMP_FAILURE_RETRY(read(fd, text, sizeof(text) - 1)) < 0)
		return fail_errno(err, "%s: cannot read", path);
	*out = strtoull(text, &end, 10);
	return end == text ? fail(err, ERR_MALFORMED, "%s: holds no number", path) : 0;
}

int file_write(int fd, const struct iovec *parts, size_t count)
{
	struct rlimit limit;
	uint64_t total = 0;
	size_t done = 0; /* of parts[0] */

	for (size_t i = 0; i < count; i++)
		total += parts[i].iov_len;
	if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && total > limit.rlim_cur) {
		errno = EFBIG;
		return -EFBIG;
	}

	while (total) {
		struct iovec rest = { (char *)parts->iov_base + done, parts->iov_len - done };
		int batch = count < IOV_MAX ? (int)count : IOV_MAX;
		ssize_t wrote =
			TEMP_FAILURE_RETRY(done ? writev(fd, &rest, 1) : writev(fd, parts, batch));

		if (wrote == 0)
			errno = EIO;
		if (wrote <= 0)
			return negative_errno();
		total -= wrote;
		for (done += wrote; count && done >= parts->iov_len; parts++, count--)
			done -= parts->iov_len;
	}
	return 0;
}

int file_check_trust(const struct stat *st, const char *path, struct error *err)
{
	if (st->st_uid != 0 && st->st_uid != geteuid())
		return fail(err, ERR_UNTRUSTED, "%s: not trusted: %s belongs to another user (%u)",
			    path, S_ISLNK(st->st_mode) ? "the link" : "it", st->st_uid);
	if (!S_ISLNK(st->st_mode) && (st->st_mode & (S_IWGRP | S_IWOTH)))
		return fail(err, ERR_UNTRUSTED,
			    "%s: not trusted: other users can write to it (mode %04o)", path,
			    st->st_mode & 07777);
	return 0;
}

char *path_join(const char *dir, const char *name)
{
	size_t length = strlen(dir);
	const char *slash = length && dir[length - 1] == '/' ? "" : "/";
	char *path;

	return asprintf(&path, "%s%s%s", dir, slash, name) < 0 ? NULL : path;
}

char *path_absolute(const char *path)
{
	char here[PATH_MAX];

	return path[0] != '/' && getcwd(here, sizeof(here)) ? path_join(here, path) : strdup(path);
}

DIR *directory_open(int at, const char *path)
{
	auto_close int fd =
		TEMP_FAILURE_RETRY(openat(at, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
	DIR *dir = fd < 0 ? NULL : fdopendir(fd);

	if (dir)
		fd = -1;
	return dir;
}

const struct dirent *directory_next(DIR *dir)
{
	const struct dirent *found;

	do {
		errno = 0;
		found = readdir(dir);
	} while (found && (strcmp(found->d_name, ".") == 0 || strcmp(found->d_name, "..") == 0));
	return found;
}

/* Returns 0, or -1 with errno set. Another process may have just made it, which is no failure. */
static int make_one(const char *path, mode_t mode)
{
	if (mkdir(path, mode) == 0)
		return chmod(path, mode);
	return errno == EEXIST ? 0 : -1;
}

int directory_make(const char *path, mode_t mode, struct error *err)
{
	auto_free char *partial = strdup(path);
	size_t end = 0;
	struct stat st;

	if (!partial)
		return fail_memory(err, path);
	while (path[end]) {
		end += strspn(path + end, "/");
		end += strcspn(path + end, "/");
		partial[end] = '\0';
		if (stat(partial, &st) && make_one(partial, mode))
			return fail_errno(err, "%s: cannot make the directory", partial);
		partial[end] = path[end];
	}
	return 0;
}
