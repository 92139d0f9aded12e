// SPDX-License-Identifier: MIT
#include "libdtrace/unpack/unpack.h"

#include "libdtrace/unpack/compression.h"

int dtcache_unpack_bytes(const struct blob *packed, size_t limit, const char *path,
			 struct blob *out, struct error *err)
{
	return compression_unpack(packed->data, packed->size, limit, path, out, err);
}
