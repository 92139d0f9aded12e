/* SPDX-License-Identifier: MIT */
/* XXH3-128, in its canonical byte order: the order in which `xxhsum -H2` prints it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct hash {
	uint8_t bytes[16];
};

struct hash hash_bytes(const void *data, size_t size);

/* XXH3-64 with @so_far as its seed: a shorter hash, which can be built up in steps. */
uint64_t hash_mix(uint64_t so_far, const void *data, size_t size);

static inline bool hash_equal(const struct hash *a, const struct hash *b)
{
	return memcmp(a, b, sizeof(*a)) == 0;
}
