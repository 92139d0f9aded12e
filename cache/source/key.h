/* SPDX-License-Identifier: MIT */
/*
 * The key, which tells one kernel from another: its build-id and the hash of vmlinux's BTF. Only
 * contents count, since different kernels may have the same release, path or time. In the name of a
 * file it looks like this:
 *
 *	c0ffee-6952cb973a06b6b6678d8d35e4924045
 */
#pragma once

#include <stddef.h>

#include "cache/source/hash.h"

#define BUILD_ID_MAX 64
#define RELEASE_SIZE 96

struct build_id {
	uint8_t bytes[BUILD_ID_MAX];
	uint32_t size; /* 0 if the kernel has none */
};

struct key {
	struct build_id build_id;
	struct hash btf;
};

#define HEX_SIZE(bytes) (2 * (bytes) + 1)
#define LOWER_HEX "0123456789abcdef"

bool build_id_equal(const struct build_id *a, const struct build_id *b);
bool build_id_parse(const char *hex, size_t length, struct build_id *out);
bool key_equal(const struct key *a, const struct key *b);

/* The key of a file of pieces has a build-id alone, and matches each key that has that build-id. */
bool key_has_btf(const struct key *key);
bool key_matches(const struct key *a, const struct key *b);

/* Returns @out, which has room for HEX_SIZE(@size). */
char *hex_format(char *out, const uint8_t *bytes, size_t size);

/* @hex has at least 2 * @size hex digits. */
void hex_parse(const char *hex, uint8_t *bytes, size_t size);
