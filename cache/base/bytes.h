/* SPDX-License-Identifier: MIT */
/* Integers of a stated byte order at any alignment, and bounds that cannot overflow. */
#pragma once

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER == __BIG_ENDIAN)

static inline uint16_t load_le16(const uint8_t *at)
{
	return (uint16_t)(at[0] | at[1] << 8);
}

static inline uint32_t load32(const uint8_t *at, bool big_endian)
{
	uint32_t value;

	memcpy(&value, at, sizeof(value));
	return big_endian ? be32toh(value) : le32toh(value);
}

static inline uint32_t load_le32(const uint8_t *at)
{
	return load32(at, false);
}

static inline uint64_t load_le64(const uint8_t *at)
{
	return load_le32(at) | (uint64_t)load_le32(at + sizeof(uint32_t)) << 32;
}

static inline bool range_fits(uint64_t offset, uint64_t length, uint64_t size)
{
	return offset <= size && length <= size - offset;
}

static inline uint64_t round_up(uint64_t value, uint64_t unit)
{
	return (value + unit - 1) / unit * unit;
}
