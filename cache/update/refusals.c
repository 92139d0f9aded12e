// SPDX-License-Identifier: MIT
#include "cache/update/refusals.h"

#include <bpf/libbpf.h>
#include <stdio.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "cache/base/text.h"
#include "cache/convert/convert.h"
#include "cache/entry/name.h"
#include "cache/store/files.h"
#include "cache/store/publish.h"

#define MAX_SIZE MIB
#define HEADING_SIZE 128
#define HASH_DIGITS (2 * sizeof(struct hash))

static size_t make_heading(char out[HEADING_SIZE])
{
	return snprintf(out, HEADING_SIZE,
			"refused by dtrace-cache " DTCACHE_VERSION
			", converter revision %d, libbpf %u.%u\n",
			CONVERTER_REVISION, libbpf_major_version(), libbpf_minor_version());
}

static char *make_name(char out[FILE_NAME_SIZE], const struct key *key)
{
	return file_name_format(out, &(struct file_name){ .key = *key, .kind = FILE_REFUSALS });
}

static void load_from(struct refusals *refusals, const struct store *store, const char *name)
{
	auto_blob struct blob text = { 0 };
	char heading[HEADING_SIZE];
	size_t length = make_heading(heading);

	if (store_try_read(store, name, 2 * MAX_SIZE, &text) && text.size > length &&
	    memcmp(text.data, heading, length) == 0 && text.data[text.size - 1] == '\n')
		blob_append(&refusals->lines, text.data + length, text.size - length);
}

void refusals_load(struct refusals *refusals, const struct stores *stores, const struct key *key)
{
	char name[FILE_NAME_SIZE];

	refusals->lines.size = 0;
	for (size_t i = 0; i < stores->count && stores->list[i].place != PLACE_PACKAGED; i++)
		load_from(refusals, &stores->list[i], make_name(name, key));
}

void refusals_free(struct refusals *refusals)
{
	blob_free(&refusals->lines);
}

int refusals_check(const struct refusals *refusals, const struct hash *btf_hash, struct error *err)
{
	const char *line = (const char *)refusals->lines.data;
	char hex[HEX_SIZE(sizeof(*btf_hash))];

	hex_format(hex, btf_hash->bytes, sizeof(*btf_hash));
	for (size_t left = refusals->lines.size, length; left;
	     left -= length + 1, line += length + 1) {
		int kind;

		length = (const char *)memchr(line, '\n', left) - line;
		if (length <= HASH_DIGITS + 3 || memcmp(line, hex, HASH_DIGITS) != 0)
			continue;
		kind = ERR_MALFORMED + line[HASH_DIGITS + 1] - '0';
		if (error_is_refusal(-kind))
			return fail(err, kind, "%.*s", (int)(length - HASH_DIGITS - 3),
				    line + HASH_DIGITS + 3);
	}
	return 0;
}

void refusals_add(struct refusals *refusals, const struct hash *btf_hash, int code, const char *why)
{
	char hex[HEX_SIZE(sizeof(*btf_hash))], text[sizeof(struct error)], line[2 * sizeof(text)];

	snprintf(line, sizeof(line), "%s %d %s\n",
		 hex_format(hex, btf_hash->bytes, sizeof(*btf_hash)), -code - ERR_MALFORMED,
		 text_escape(text, sizeof(text), why, TEXT_TERMINAL));
	/* Past the limit, the record starts anew. */
	if (refusals->lines.size > MAX_SIZE)
		refusals->lines.size = 0;
	blob_append(&refusals->lines, line, strlen(line));
}

void refusals_save(const struct refusals *refusals, const struct store *store, int dir,
		   const struct key *key)
{
	char heading[HEADING_SIZE], name[FILE_NAME_SIZE];
	const struct iovec parts[] = { { heading, make_heading(heading) },
				       { refusals->lines.data, refusals->lines.size } };
	const struct file_contents contents = { parts, ARRAY_SIZE(parts), .mode = 0644 };
	struct error unused;
	int fd = publish(dir, make_name(name, key), store->path, &contents, &unused);

	close_descriptor(&fd);
}
