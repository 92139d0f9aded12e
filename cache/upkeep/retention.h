/* SPDX-License-Identifier: MIT */
/*
 * The one rule for what a store keeps. prune and every writer apply it, each with its own policy.
 *
 * Files are ranked: the running kernel's first, and then the latest to be used or written. Those
 * that are unsound go, and so do those past a limit. An add-on goes when its entry does, or when
 * later files hold each of its modules, in whatever build.
 */
#pragma once

#include "cache/upkeep/catalog.h"

#define NO_LIMIT UINT64_MAX

struct policy {
	uint64_t max_count; /* of entries; add-ons do not count */
	uint64_t max_size;
	uint64_t max_age; /* in seconds; the running kernel's files have no age */
	bool everything;
	const char *release; /* if set, the files of other releases stay */

	/*
	 * Set by a writer to the file that it has just stored. That file, its kernel's entry and
	 * the running kernel's stay whatever the limits, and its kernel's files rank first. A
	 * writer does not read whole files to find damage or needless copies.
	 */
	const struct entry *written;

	/* If set, an entry stays only if it is the running kernel's or this says so. */
	bool (*is_installed)(void *arg, const struct entry *entry);
	void *arg;
};

/*
 * Sets the verdict of each item of @store. @catalog must also hold the stores that it is read with.
 */
void retention_judge(struct catalog *catalog, const struct store *store,
		     const struct policy *policy);
