/* SPDX-License-Identifier: MIT */
/* Files and directories. Reads and writes survive short transfers and EINTR. */
#pragma once

#include <sys/stat.h>
#include <sys/uio.h>

#include "cache/base/blob.h"
#include "cache/base/error.h"

/* Opens a regular file for reading. A FIFO or a device is refused without waiting for it. */
int file_open(const char *path, struct error *err);

bool file_is_in_sysfs(int fd);

/*
 * Reads all of @fd, and refuses more than @limit bytes. Only sysfs files are mapped: any other
 * could change between hashing and converting, or be cut short under the mapping.
 */
int file_read(int fd, const char *path, size_t limit, struct blob *out, struct error *err);
int file_load(const char *path, size_t limit, struct blob *out, struct error *err);

/*
 * Reads a part of @fd only to see that it can be read. Where this fails, touching a mapping of that
 * part raises SIGBUS. A file that ends before it is -ERR_DAMAGED.
 */
int file_check_readable(int fd, const char *path, uint64_t offset, uint64_t size,
			struct error *err);

/* Reads the decimal number at the start of a file in sysfs or tracefs. */
int file_load_number(const char *path, uint64_t *out, struct error *err);

/* Writes all parts. Returns -EFBIG rather than raise SIGXFSZ. Sets errno too. */
int file_write(int fd, const struct iovec *parts, size_t count);

/*
 * The trust rule: a file or a directory must belong to root or to this user, and nobody else may be
 * able to write it. A link is judged by its owner alone. Returns 0 or -ERR_UNTRUSTED.
 */
int file_check_trust(const struct stat *st, const char *path, struct error *err);

/*
 * Both return a path on the heap, or NULL. The second puts the working directory before a relative
 * path, so that it still holds after chdir().
 */
char *path_join(const char *dir, const char *name);
char *path_absolute(const char *path);

/* opendir() relative to @at. directory_next() passes over "." and "..", and clears errno. */
DIR *directory_open(int at, const char *path);
const struct dirent *directory_next(DIR *dir);

/* Like mkdir -p. What it makes gets @mode, whatever the umask. */
int directory_make(const char *path, mode_t mode, struct error *err);
