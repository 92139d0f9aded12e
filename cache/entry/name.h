/* SPDX-License-Identifier: MIT */
/* The names of our files, which docs/format.md specifies. */
#pragma once

#include "cache/source/key.h"

#define FORMAT_VERSION 1
#define FILE_NAME_SIZE 224

enum file_kind {
	FILE_ENTRY,    /* KEY.v1.ctfa */
	FILE_ADD_ON,   /* KEY+ID.v1.ctfa */
	FILE_REFUSALS, /* KEY.v1.refused */
	FILE_NAMES,    /* KEY.v1.names */
	FILE_PIECES,   /* BUILDID.v1.functions, or BUILDID+ID.v1.functions beside an add-on */
};

struct file_name {
	struct key key;
	enum file_kind kind;
	struct hash add_on_id; /* for pieces, zeros if they have none */
	uint32_t version;      /* ignored by file_name_format() */
};

/* True for the kinds that hold CTF. */
static inline bool file_kind_holds_types(enum file_kind kind)
{
	return kind == FILE_ENTRY || kind == FILE_ADD_ON;
}

/* All return @out. The stem is the KEY above: "BUILDID-HASH", in hex. */
char *file_name_format(char out[FILE_NAME_SIZE], const struct file_name *name);
char *file_name_of_entry(char out[FILE_NAME_SIZE], const struct key *key);
char *file_name_stem(char out[FILE_NAME_SIZE], const struct key *key);

/* If @text starts with such a name, of any version, returns what follows it; else NULL. */
const char *file_name_parse(const char *text, struct file_name *out);
