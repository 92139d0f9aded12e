/* SPDX-License-Identifier: MIT */
/*
 * The counts of starts. They are notes in a notebook, and so begin anew with each boot:
 *
 *	hits           "....."   one byte for each start, so the size is the count
 *	misses         "."
 *	stood-aside    ".."
 *	reason         why the adapter last stood aside, padded with NULs to 512 bytes
 *	since          its mtime is that of the first start
 *
 * Appending is atomic, so no count is lost however many processes write.
 */
#pragma once

#include <stdint.h>
#include <time.h>

#include "cache/store/store.h"

enum outcome {
	OUTCOME_HIT,
	OUTCOME_MISS,
	OUTCOME_STOOD_ASIDE,
	OUTCOME_COUNT
};

struct counts {
	uint64_t starts[OUTCOME_COUNT];
	time_t since;	       /* 0 if none is counted */
	char last_reason[512]; /* for standing aside; empty if it never did */
	time_t last_reason_time;
};

void counts_add_start(const struct stores *stores, bool hit);
void counts_add_aside(const struct stores *stores, const char *reason);
void counts_read(const struct stores *stores, struct counts *out);
