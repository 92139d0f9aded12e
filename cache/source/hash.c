// SPDX-License-Identifier: MIT
#include "cache/source/hash.h"

#include <xxhash.h>

/* x86 builds of libxxhash may offer this, which picks AVX2 or AVX-512 at run time. */
extern XXH128_hash_t XXH3_128bits_dispatch(const void *data, size_t size) __attribute__((weak));

struct hash hash_bytes(const void *data, size_t size)
{
	XXH128_canonical_t canonical;
	struct hash hash;

	XXH128_canonicalFromHash(&canonical, XXH3_128bits_dispatch ?
						     XXH3_128bits_dispatch(data, size) :
						     XXH3_128bits(data, size));
	memcpy(hash.bytes, canonical.digest, sizeof(hash.bytes));
	return hash;
}

uint64_t hash_mix(uint64_t so_far, const void *data, size_t size)
{
	return XXH3_64bits_withSeed(data, size, so_far);
}
