/* SPDX-License-Identifier: MIT */
/*
 * Puts an entry in place atomically: a temporary file, checked writes, the mode, fsync, rename,
 * fsync of the directory. Whenever the process or the power fails, the name leads to the old entry
 * or to the whole new one. After an error no temporary file remains.
 */
#pragma once

#include "cache/entry/assemble.h"

/* Writes @name in the open directory @dir, whose path is @dir_path, and maps what it wrote. */
int publish(int dir, const char *dir_path, const char *name, const struct assembly *assembly,
	    struct entry **out, struct error *err);

/*
 * Outside any store: to the file @path, or under the entry's own name if @path is a directory or
 * ends in a slash. Missing directories are made.
 */
int publish_at(const char *path, const struct key *key, const struct assembly *assembly,
	       struct entry **out, struct error *err);
