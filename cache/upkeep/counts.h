/* SPDX-License-Identifier: MIT */
/*
 * The counts of starts. They are notes in a notebook, and so begin anew with each boot:
 *
 *	hits           "....."   one byte for each start, so the size is the count
 *	misses         "."
 *	bypassed       ".."
 *	list-hits      "..."     likewise for each time that DTrace read the list of functions
 *	list-misses    "."
 *	reason         why the cache was last bypassed, padded with NULs to 512 bytes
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
	OUTCOME_BYPASSED,
	OUTCOME_LIST_HIT, /* stored pieces alone made the list of traceable functions */
	OUTCOME_LIST_MISS,
	OUTCOME_COUNT
};

struct counts {
	uint64_t starts[OUTCOME_COUNT];
	time_t since;	       /* 0 if none is counted */
	char last_reason[512]; /* for a bypass; empty if there was none */
	time_t last_reason_time;
};

void counts_add_start(const struct stores *stores, bool hit);
void counts_add_list(const struct stores *stores, bool hit);
void counts_add_bypass(const struct stores *stores, const char *reason);
void counts_read(const struct stores *stores, struct counts *out);
