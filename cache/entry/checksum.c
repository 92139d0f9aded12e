// SPDX-License-Identifier: MIT
#include "cache/entry/checksum.h"

#include <stddef.h>

#include "cache/entry/name.h"

#define CHECKSUM_OFFSET offsetof(struct checksum_header, checksum)
#define COVERED_OFFSET offsetof(struct checksum_header, version)

static struct hash compute(const uint8_t *data, size_t size)
{
	return hash_bytes(data + COVERED_OFFSET, size - COVERED_OFFSET);
}

struct hash checksum_write(void *data, size_t size)
{
	const struct hash checksum = compute(data, size);

	memcpy((uint8_t *)data + CHECKSUM_OFFSET, &checksum, sizeof(checksum));
	return checksum;
}

bool checksum_is_valid(const void *data, size_t size)
{
	const struct hash checksum = compute(data, size);

	return memcmp((const uint8_t *)data + CHECKSUM_OFFSET, &checksum, sizeof(checksum)) == 0;
}

int check_format_version(uint32_t version, const char *path, struct error *err)
{
	if (version > FORMAT_VERSION)
		return fail(err, ERR_LATER_FORMAT, "%s: has the later format version %u", path,
			    version);
	return 0;
}
