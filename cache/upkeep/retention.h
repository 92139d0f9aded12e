/* SPDX-License-Identifier: MIT */
/*
 * The one rule for what a store keeps. prune and every writer apply it, each with its own policy.
 *
 * Files are ranked: the running kernel's first, and then the latest to be used or written. Those
 * that are unsound go, and so do those past a limit. An add-on goes when its entry does, or when
 * later files hold each of its modules, in whatever build. Pieces go when their entry does, unless
 * they are the running kernel's. A kernel that ships its own types has pieces and no entry, and
 * they go by their own age and size, or when that kernel is gone.
 */
#pragma once

#include "cache/upkeep/catalog.h"

#define NO_LIMIT UINT64_MAX

/* The file that a writer has just stored. */
struct written_file {
	const char *path;
	const struct key *key;
};

struct policy {
	uint64_t max_count; /* of entries; add-ons do not count */
	uint64_t max_size;
	uint64_t max_age; /* in seconds; the running kernel's files have no age */
	bool everything;
	const char *release; /* if set, the files of other releases stay */

	/*
	 * Set by a writer. Its file stays whatever the limits, and so do the entry and the pieces
	 * of that kernel and of the running one. Its kernel's files rank first. A writer does not
	 * read whole entries to find damage or needless copies.
	 */
	const struct written_file *written;

	/* If set, an entry stays only if it is the running kernel's or this says so. */
	bool (*is_installed)(void *arg, const struct key *key, const char *release);
	void *arg;
};

/*
 * Sets the verdict of each item of @store. @catalog must also hold the stores that it is read with.
 */
void retention_mark(struct catalog *catalog, const struct store *store,
		    const struct policy *policy);
