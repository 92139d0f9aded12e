/* SPDX-License-Identifier: MIT */
/* Checks a whole entry, by itself or against the source that it was made from. */
#pragma once

#include "cache/entry/entry.h"
#include "cache/source/source.h"
#include "cache/verify/compare.h"

/* Every checksum holds, and libctf opens every member. */
int verify_entry(const struct entry *entry, struct error *err);

/*
 * Compares every type of the loaded @source with @entry. A module that the entry lacks is a
 * difference, unless its BTF cannot be converted. Differences are counted, and are no failure.
 */
int verify_against(const struct entry *entry, struct source *source, struct comparison *comparison,
		   struct error *err);
