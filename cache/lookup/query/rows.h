// SPDX-License-Identifier: MIT
/*
 * Walks the members of a struct or a union, and finds the holes between them. Offsets are in bits.
 */
#pragma once

#include "cache/btf/reader.h"

/* Set the first two, and zero the rest. */
struct rows {
	const struct btf_reader *btf;
	const struct btf_type *type;
	uint32_t next;
	uint64_t end; /* of the members so far */
};

struct row {
	struct member member;
	int64_t size;  /* in bytes, or -1 */
	uint64_t hole; /* before it */
};

bool rows_next(struct rows *rows, struct row *out);

/* What is unused after the last member of a struct, once rows_next() has given false. */
uint64_t rows_padding(const struct rows *rows);
