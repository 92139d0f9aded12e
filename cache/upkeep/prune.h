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

/* What a writer does before it writes: removes what crashed writers left. Failures are let go. */
void prune_leftovers(const struct store *store, int dir, const struct log *log);

/* What it does after it has written for @key: keeps the store under @max_size. Likewise. */
void prune_to_cap(const struct stores *stores, const struct store *store, int dir,
		  const struct key *key, uint64_t max_size, const struct log *log);
