/* SPDX-License-Identifier: MIT */
/* Our own files in a store: regular files, or anything else, under names that we give. */
#pragma once

#include "cache/base/log.h"
#include "cache/store/store.h"

/* Unless DTRACE_CACHE_MAX_SIZE says otherwise. */
#define DEFAULT_SIZE_CAP (1024ull * 1024 * 1024)

struct stored_file {
	char name[NAME_MAX + 1];
	struct key key;
	uint32_t version;
	bool is_entry;	/* otherwise a writer's lock or temporary file */
	struct stat st; /* of the link, for a link */
};

/* Fills @files with struct stored_file, the newest first. */
int inventory_take(int dir, const char *dir_path, struct blob *files, struct error *err);

/*
 * Removes a regular file, unless a writer holds it or has put another in its place: that is
 * -EBUSY. With @dry_run only says whether it would. Sessions keep their mappings.
 */
int inventory_remove(int dir, const struct stored_file *file, bool dry_run);

/*
 * Keeps an unattended store bounded: removes what crashed writers left and then, while the store
 * is over its cap, the oldest entries other than those of @keep and of the running kernel.
 */
void inventory_trim(int dir, const char *dir_path, const struct key *keep, const struct log *log);
