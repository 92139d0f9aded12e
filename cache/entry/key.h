/* SPDX-License-Identifier: MIT */
/* The key of an entry, and the file names that are made from it. */
#pragma once

#include <stddef.h>

#include "cache/base/hash.h"

#define FORMAT_VERSION 1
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
#define ENTRY_NAME_SIZE 192

bool build_id_equal(const struct build_id *a, const struct build_id *b);
bool build_id_parse(const char *hex, size_t length, struct build_id *out);
bool key_equal(const struct key *a, const struct key *b);

/* Returns @out, which has room for HEX_SIZE(@size). */
char *hex_format(char *out, const uint8_t *bytes, size_t size);

/* BUILDID-HASH.vVERSION.ctfa */
char *key_file_name(char out[ENTRY_NAME_SIZE], const struct key *key);

/* If @name starts with an entry's name, of any version, returns what follows it; else NULL. */
const char *key_parse_file_name(const char *name, struct key *key, uint32_t *version);
