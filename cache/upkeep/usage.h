/* SPDX-License-Identifier: MIT */
/*
 * How the cache is used: counts of starts, and when each kernel's entry was last used. They are
 * kept in the writable store, if that exists already:
 *
 *	.usage/hits           "....."   one byte for each start, so the size is the count
 *	.usage/misses         "."
 *	.usage/stood-aside    ".."
 *	.usage/reason         why the adapter last stood aside, padded with NULs to 512 bytes
 *	.usage/BUILDID-HASH   empty; its mtime is when that kernel's entry was last used
 *
 * Recording takes no lock, and ignores failures. Appending is atomic, so no count is lost however
 * many processes write.
 */
#pragma once

#include <time.h>

#include "cache/source/key.h"
#include "cache/store/store.h"

enum outcome {
	OUTCOME_HIT,
	OUTCOME_MISS,
	OUTCOME_STOOD_ASIDE,
	OUTCOME_COUNT
};

struct usage_counts {
	uint64_t starts[OUTCOME_COUNT];
	char last_reason[512]; /* for standing aside; empty if it never did */
	time_t last_reason_time;
};

/* A start that used the entry of @key, or none if that is NULL. */
void usage_count_start(const struct stores *stores, bool hit, const struct key *key);
void usage_count_aside(const struct stores *stores, const char *reason);
void usage_mark_used(const struct stores *stores, const struct key *key);

/* Both look in every store. A time of 0 means never. */
void usage_read_counts(const struct stores *stores, struct usage_counts *out);
time_t usage_last_used(const struct stores *stores, const struct key *key);

/* In the open store @dir, forgets the time of @key; or, for NULL, everything. */
void usage_forget(const struct store *store, int dir, const struct key *key);
