// SPDX-License-Identifier: MIT
#include "libdtrace/unpack/unpack.h"

#include "cache/kernel/compression.h"

int dtcache_unpack_bytes(const struct blob *packed, const char *path, struct blob *out,
			 struct error *err)
{
	return compression_unpack(packed->data, packed->size, path, out, err);
}
