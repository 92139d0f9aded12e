/* SPDX-License-Identifier: MIT */
/*
 * To publish a file is to put it in place atomically:
 *
 *	write NAME.tmpXXXXXXXX -> fchmod -> fsync -> rename to NAME -> fsync the directory
 *
 * If the process or the power fails at any point, the name leads to the old file or to the whole
 * new one. After an error no temporary file remains.
 */
#pragma once

#include <sys/types.h>
#include <sys/uio.h>

#include "cache/store/store.h"

struct file_contents {
	const struct iovec *parts;
	size_t part_count;
	mode_t mode;
	bool skip_fsync; /* then a power cut may tear it, which its reader must detect */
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
