/* SPDX-License-Identifier: MIT */
/*
 * Puts a file in place atomically: a temporary file, checked writes, the mode, fsync, rename, fsync
 * of the directory. Whenever the process or the power fails, the name leads to the old file or to
 * the whole new one. After an error no temporary file remains.
 */
#pragma once

#include <sys/types.h>
#include <sys/uio.h>

#include "cache/store/store.h"

struct file_contents {
	const struct iovec *parts;
	size_t part_count;
	mode_t mode;
	bool skip_fsync; /* so its reader must tell a torn file from a whole one */
};

/*
 * Writes @name in the open directory @dir, and returns a descriptor of it. @path is for messages.
 */
int publish(int dir, const char *name, const char *path, const struct file_contents *contents,
	    struct error *err);

/* Removes what crashed writers of @name have left, which may be what fills the disk. */
void publish_remove_leftovers(const struct store *directory, int dir, const char *name);

/*
 * Writes the file @path, outside any store, and returns a descriptor of it. A link is followed, and
 * missing directories are made. Anything but a regular file is left alone.
 */
int publish_at(const char *path, const struct file_contents *contents, struct error *err);
