/* SPDX-License-Identifier: MIT */
/* What somebody may have meant by a name that finds nothing. */
#pragma once

#include "cache/lookup/query/symbol.h"

#define NEAREST_COUNT 3

/* Keeps the few names that are fewest slips of the hand away from ->wanted. Zero the rest. */
struct nearest {
	const char *wanted;
	size_t count;
	struct {
		const char *keyword, *name;
		unsigned int distance;
	} best[NEAREST_COUNT];
};

/* Both strings must outlive @nearest. */
void nearest_consider(struct nearest *nearest, const char *keyword, const char *name);

/*
 * Both write such as "; did you mean 'a' or 'b'?", or nothing. The second looks at what has been
 * read.
 */
void nearest_format(const struct nearest *nearest, char *out, size_t size);
void nearest_suggest(struct browser *browser, const struct type_name *name, char *out, size_t size);
