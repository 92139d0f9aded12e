// SPDX-License-Identifier: MIT
#include "cache/source/key.h"

#include <stdlib.h>

bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
	return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}

bool key_equal(const struct key *a, const struct key *b)
{
	return hash_equal(&a->btf, &b->btf) && build_id_equal(&a->build_id, &b->build_id);
}

bool key_has_btf(const struct key *key)
{
	return !hash_equal(&key->btf, &(struct hash){ 0 });
}

bool key_matches(const struct key *a, const struct key *b)
{
	if (key_has_btf(a) && key_has_btf(b))
		return key_equal(a, b);
	return a->build_id.size && build_id_equal(&a->build_id, &b->build_id);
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

void hex_parse(const char *hex, uint8_t *bytes, size_t size)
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
