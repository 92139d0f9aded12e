/* SPDX-License-Identifier: MIT */
/*
 * The one rule for what a store keeps. prune and every writer apply it, each with its own policy.
 *
 * Files that are damaged or untrusted, or have a bad block, are removed. The others are counted
 * against the policy's limits, the running kernel's first and then the most recently used, and
 * those past a limit are removed. Also:
 *
 *	- An add-on is removed with its entry, or when later files hold all of its modules.
 *	- Pieces are removed with their entry, unless they are the running kernel's.
 *	- A kernel that ships its own types has pieces and no entry. Those are removed by their
 *	  own age and size, or when the kernel is no longer installed.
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
	 * of that kernel and of the running one. Its kernel's files rank first. A writer seeks
	 * no needless copies, and reads no file whole but that kernel's add-ons.
	 */
	const struct written_file *written;

	/* If set, an entry stays only if it is the running kernel's or this says so. */
	bool (*is_installed)(void *arg, const struct key *key, const char *release);
	void *arg;
};

/*
 * Sets ->verdict in each item of @store that is to be removed. @catalog must hold the other stores
 * too, since an add-on's entry may be in any of them.
 */
void retention_mark(struct catalog *catalog, const struct store *store,
		    const struct policy *policy);
