// SPDX-License-Identifier: MIT
#include "cache/entry/name.h"

#include <stdio.h>
#include <stdlib.h>

#define NO_BUILD_ID "nobuildid"

static const char *const suffixes[] = { [FILE_ENTRY] = ".ctfa",
					[FILE_ADD_ON] = ".ctfa",
					[FILE_REFUSALS] = ".refused",
					[FILE_NAMES] = ".names",
					[FILE_PIECES] = ".functions" };

char *file_name_stem(char out[FILE_NAME_SIZE], const struct key *key)
{
	char id[HEX_SIZE(BUILD_ID_MAX)] = NO_BUILD_ID, hash[HEX_SIZE(sizeof(key->btf))];

	if (key->build_id.size)
		hex_format(id, key->build_id.bytes, key->build_id.size);
	snprintf(out, FILE_NAME_SIZE, "%s-%s", id,
		 hex_format(hash, key->btf.bytes, sizeof(key->btf)));
	return out;
}

static bool has_id(const struct file_name *name)
{
	if (name->kind == FILE_PIECES)
		return !hash_equal(&name->add_on_id, &(struct hash){ 0 });
	return name->kind == FILE_ADD_ON;
}

char *file_name_format(char out[FILE_NAME_SIZE], const struct file_name *name)
{
	char id[1 + HEX_SIZE(sizeof(name->add_on_id))] = "";
	size_t length;

	if (name->kind == FILE_PIECES)
		hex_format(out, name->key.build_id.bytes, name->key.build_id.size);
	else
		file_name_stem(out, &name->key);
	length = strlen(out);
	if (has_id(name)) {
		id[0] = '+';
		hex_format(id + 1, name->add_on_id.bytes, sizeof(name->add_on_id));
	}
	snprintf(out + length, FILE_NAME_SIZE - length, "%s.v%d%s", id, FORMAT_VERSION,
		 suffixes[name->kind]);
	return out;
}

char *file_name_of_entry(char out[FILE_NAME_SIZE], const struct key *key)
{
	return file_name_format(out, &(struct file_name){ .key = *key, .kind = FILE_ENTRY });
}

/* Each moves @text past what it recognises, or returns false. */
static bool skip(const char **text, const char *expected)
{
	if (strncmp(*text, expected, strlen(expected)) != 0)
		return false;
	*text += strlen(expected);
	return true;
}

static bool take_hash(const char **text, struct hash *out)
{
	if (strspn(*text, LOWER_HEX) != 2 * sizeof(*out))
		return false;
	hex_parse(*text, out->bytes, sizeof(*out));
	*text += 2 * sizeof(*out);
	return true;
}

static bool take_build_id(const char **text, struct build_id *out)
{
	size_t length = strspn(*text, LOWER_HEX);

	if (!build_id_parse(*text, length, out))
		return skip(text, NO_BUILD_ID);
	*text += length;
	return true;
}

static bool take_version(const char **text, uint32_t *out)
{
	size_t length = strspn(*text, "0123456789");

	if (!length || length > 9 || **text == '0')
		return false;
	*out = strtoul(*text, NULL, 10);
	*text += length;
	return true;
}

const char *file_name_parse(const char *text, struct file_name *out)
{
	*out = (struct file_name){ .kind = FILE_ENTRY };
	if (!take_build_id(&text, &out->key.build_id))
		return NULL;
	if (out->key.build_id.size && *text != '-')
		out->kind = FILE_PIECES;
	else if (!skip(&text, "-") || !take_hash(&text, &out->key.btf))
		return NULL;
	if (skip(&text, "+")) {
		if (!take_hash(&text, &out->add_on_id))
			return NULL;
		if (out->kind == FILE_ENTRY)
			out->kind = FILE_ADD_ON;
	}
	if (!skip(&text, ".v") || !take_version(&text, &out->version))
		return NULL;
	for (enum file_kind kind = FILE_REFUSALS; out->kind == FILE_ENTRY && kind <= FILE_NAMES;
	     kind++) {
		if (skip(&text, suffixes[kind])) {
			out->kind = kind;
			return text;
		}
	}
	return skip(&text, suffixes[out->kind]) ? text : NULL;
}
