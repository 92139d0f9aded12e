/* SPDX-License-Identifier: MIT */
/* Applies the rule of retention.h to a store. */
#pragma once

#include "cache/base/log.h"
#include "cache/upkeep/retention.h"

struct pruning {
	struct policy policy;
	bool dry_run;

	/* Called for each file that goes, with 0; or with the negative errno that kept it. */
	void (*report)(void *arg, const struct item *item, int result);
	void *arg;
};

/* @store is one of @stores, and is open as @dir. */
int prune_store(const struct stores *stores, const struct store *store, int dir,
		const struct pruning *pruning, struct error *err);

/* Call it before writing: removes the files of crashed writers. Failures are ignored. */
void prune_leftovers(const struct store *store, int dir, const struct log *log);

/*
 * Removes indexes of modules, the oldest first, while our files take more than @max_size. Returns
 * what they take afterwards.
 */
uint64_t prune_indexes(const struct store *store, int dir, uint64_t max_size);

struct write_info {
	struct written_file file;
	bool outdates_a_file; /* it may stand for one that is damaged, or has an older module */
	uint64_t max_size;
};

/*
 * Call it after writing: removes what is superseded, keeps the store under its size limit, and
 * saves the times of last use. Failures are ignored.
 */
void prune_after_write(const struct stores *stores, const struct store *store, int dir,
		       const struct write_info *write, const struct log *log);
