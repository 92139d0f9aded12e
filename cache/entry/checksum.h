/* SPDX-License-Identifier: MIT */
/*
 * The header by which a reader tells a whole file from a damaged one. Entries, add-ons, files of
 * pieces and the index of modules' names all have it:
 *
 *	0       8          24        28                   size
 *	| magic | checksum | version | the rest ...       |
 *	                   |<- what the checksum covers ->|
 *
 * The checksum covers the version, so a file of a later version is never taken for a damaged one.
 */
#pragma once

#include "cache/base/error.h"
#include "cache/source/hash.h"

struct checksum_header {
	char magic[8];
	struct hash checksum;
	uint32_t version; /* little-endian */
};

/* In both, @data has @size bytes and starts with a whole header. The first returns the checksum. */
struct hash checksum_write(void *data, size_t size);
bool checksum_is_valid(const void *data, size_t size);

/* Fails with -ERR_LATER_FORMAT if @version is above FORMAT_VERSION. */
int check_format_version(uint32_t version, const char *path, struct error *err);

#define fail_damaged(err, path, cause) fail(err, ERR_DAMAGED, "%s: damaged: %s", path, cause)
