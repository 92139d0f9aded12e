// SPDX-License-Identifier: MIT
/*
 * Checks an entry or an add-on, by itself or against the source that it was made from. Types are
 * compared without the converter. The converter runs only for a module that no file holds, to see
 * whether it could have been converted.
 */
#pragma once

#include "cache/entry/set.h"
#include "cache/source/source.h"
#include "tools/entries/compare.h"

/* Every checksum holds, and libctf opens every dictionary. */
int verify_entry(const struct entry *entry, struct error *err);

struct verification {
	struct comparison comparison;
	/* Optional. It is called with comparison.arg, and never by two threads at once. */
	void (*report_missing)(void *arg, const char *module);
	uint64_t missing;
	uint32_t compared_modules;
	unsigned int threads;
	bool wants_all; /* of an add-on too */
};

/*
 * Compares every type that @entry holds with the loaded @source. @set has the files that are read
 * with it, and for an add-on its base. A module that could be converted, and that none of them
 * holds, is missing from an entry. Unless ->wants_all, it is missing from an add-on only if that
 * has another build of it. Differences and missing modules are counted, and are no failure.
 */
int verify_against(const struct entry *entry, const struct entry_set *set, struct source *source,
		   struct verification *out, struct error *err);
