/* SPDX-License-Identifier: MIT */
/*
 * Reads an entry.
 *
 * Opening checks the head: the ELF headers, the index and the archive's table. That costs little
 * however large the entry is. A member's bytes are checked by entry_member(), which is the only
 * way to them. An open entry does not change, so threads may share it.
 *
 * Damage is -EBADMSG. A sound entry of a later format is -EPROTONOSUPPORT.
 */
#pragma once

#include <sys/stat.h>

#include "cache/base/blob.h"
#include "cache/base/error.h"
#include "cache/entry/key.h"

/* One dictionary of the archive. */
struct member {
	const char *name;
	const uint8_t *data;
	size_t size;
	uint32_t omitted_enumerators;
	struct hash checksum;
	struct hash btf_hash;
};

/* The converter's map from vmlinux's BTF ids to CTF ids. */
struct type_ids {
	const uint32_t *ids;
	size_t count;
	struct hash checksum;
};

struct entry {
	struct blob bytes;
	char *path; /* NULL for an entry in memory */
	struct stat st;
	struct key key;
	uint32_t revision;
	uint32_t member_count;
	uint32_t pointer_size;
	const char *release; /* empty if unknown */
	struct entry *next;  /* for whoever keeps a list */
};

/* If @key is not NULL, the entry must be for that key. entry_adopt() takes @bytes in any case. */
int entry_map(int fd, const char *path, const struct key *key, struct entry **out,
	      struct error *err);
int entry_adopt(struct blob *bytes, const char *path, const struct key *key, struct entry **out,
		struct error *err);
void entry_close(struct entry **entry);

/* Returns the index of the member, or -ENOENT. */
int entry_find(const struct entry *entry, const char *name);

/* Fills all of @out but its data, without touching the member's bytes. */
void entry_describe(const struct entry *entry, uint32_t index, struct member *out);
int entry_member(const struct entry *entry, uint32_t index, struct member *out, struct error *err);
int entry_type_ids(const struct entry *entry, struct type_ids *out, struct error *err);

/* Checks every byte that opening did not. */
int entry_check_all(const struct entry *entry, struct error *err);

bool member_is_module(const struct member *member);
bool member_is_compressed(const struct member *member);

static inline uint32_t entry_module_count(const struct entry *entry)
{
	return entry->member_count - 2;
}

static inline const char *entry_label(const struct entry *entry)
{
	return entry->path ?: "the entry in memory";
}
