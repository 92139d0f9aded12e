/* SPDX-License-Identifier: MIT */
/* Opens, lists and removes the files of a store. @dir is the descriptor of the open store. */
#pragma once

#include <sys/stat.h>

#include "cache/base/blob.h"
#include "cache/base/vector.h"
#include "cache/store/store.h"

/* Opens @name, if it is a trusted regular file. @path is for messages. */
int store_open_file(int dir, const char *name, const char *path, struct error *err);

/* Reads the trusted file @name of @store, which need not be open. Returns false on any failure. */
bool store_try_read(const struct store *store, const char *name, size_t limit, struct blob *out);

struct stored_file {
	char name[NAME_MAX + 1];
	struct stat st; /* of the link, for a link; zeros if it cannot be had */
};

typedef VECTOR(struct stored_file) stored_file_list;

/* Lists, in order of name, whatever has a name that starts with @prefix. */
int store_list(const struct store *store, int dir, const char *prefix, stored_file_list *out,
	       struct error *err);

/*
 * Removes a regular file. Returns -EBUSY if a writer holds it, or if it has been replaced since it
 * was listed. With @dry_run it only says whether it would. Mappings of the file stay valid.
 */
int store_remove(int dir, const struct stored_file *file, bool dry_run);
