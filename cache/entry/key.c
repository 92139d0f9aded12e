// SPDX-License-Identifier: MIT
#include "cache/entry/key.h"

#include <stdio.h>
#include <stdlib.h>

#define NO_BUILD_ID "nobuildid"
#define SUFFIX ".ctfa"
#define LOWER_HEX "0123456789abcdef"

bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
	return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}

bool key_equal(const struct key *a, const struct key *b)
{
	return hash_equal(&a->btf, &b->btf) && build_id_equal(&a->build_id, &b->build_id);
}

char *hex_format(char *out, const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		out[2 * i] = LOWER_HEX[bytes[i] >> 4];
		out[2 * i + 1] = LOWER_HEX[bytes[i] & 15];
	}
	out[2 * size] = '\0';
	return out;
}

static void hex_parse(const char *hex, uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		char pair[] = { hex[2 * i], hex[2 * i + 1], '\0' };

		bytes[i] = strtoul(pair, NULL, 16);
	}
}

bool build_id_parse(const char *hex, size_t length, struct build_id *out)
{
	if (!length || length % 2 || length / 2 > BUILD_ID_MAX ||
	    strspn(hex, LOWER_HEX "ABCDEF") < length)
		return false;
	*out = (struct build_id){ .size = length / 2 };
	hex_parse(hex, out->bytes, out->size);
	return true;
}

char *key_file_name(char out[ENTRY_NAME_SIZE], const struct key *key)
{
	char id[HEX_SIZE(BUILD_ID_MAX)] = NO_BUILD_ID, hash[HEX_SIZE(sizeof(key->btf))];

	if (key->build_id.size)
		hex_format(id, key->build_id.bytes, key->build_id.size);
	snprintf(out, ENTRY_NAME_SIZE, "%s-%s.v%d" SUFFIX, id,
		 hex_format(hash, key->btf.bytes, sizeof(key->btf)), FORMAT_VERSION);
	return out;
}

const char *key_parse_file_name(const char *name, struct key *key, uint32_t *version)
{
	size_t length = strspn(name, LOWER_HEX);

	*key = (struct key){ 0 };
	if (strncmp(name, NO_BUILD_ID, strlen(NO_BUILD_ID)) == 0)
		length = strlen(NO_BUILD_ID);
	else if (!build_id_parse(name, length, &key->build_id))
		return NULL;
	name += length;
	if (*name++ != '-' || strspn(name, LOWER_HEX) != 2 * sizeof(key->btf))
		return NULL;
	hex_parse(name, key->btf.bytes, sizeof(key->btf));
	name += 2 * sizeof(key->btf);

	if (strncmp(name, ".v", 2) != 0)
		return NULL;
	name += 2;
	length = strspn(name, "0123456789");
	if (!length || length > 9 || *name == '0' ||
	    strncmp(name + length, SUFFIX, strlen(SUFFIX)) != 0)
		return NULL;
	*version = strtoul(name, NULL, 10);
	return name + length + strlen(SUFFIX);
}
