/* SPDX-License-Identifier: MIT */
/*
 * Reads an entry or an add-on: the two differ only in that an add-on lacks vmlinux.
 *
 * Opening checks the head: the ELF headers, the index and the archive's table. That costs little
 * however large the file is. A dictionary's bytes are checked by entry_dictionary(), which is the
 * only way to them. An open entry does not change, so threads may read it; its references are not
 * counted atomically.
 *
 * Damage is -ERR_DAMAGED. A sound file of a later format is -ERR_LATER_FORMAT.
 */
#pragma once

#include <sys/stat.h>

#include "cache/base/blob.h"
#include "cache/base/error.h"
#include "cache/entry/name.h"

/* The CTF of vmlinux or of one module. */
struct dictionary {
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
	bool is_add_on;
	struct hash parent_id; /* of the parent dictionary that its modules were made for */
	uint32_t revision;
	uint32_t dictionary_count;
	uint32_t pointer_size;
	const char *release; /* empty if unknown */
	unsigned int references;
};

/* If @name is not NULL, the file must be what that says. entry_adopt() takes @bytes in any case. */
int entry_map(int fd, const char *path, const struct file_name *name, struct entry **out,
	      struct error *err);
int entry_adopt(struct blob *bytes, const char *path, const struct file_name *name,
		struct entry **out, struct error *err);

/* Maps a file that a user has named, whoever owns it. */
int entry_open(const char *path, struct entry **out, struct error *err);

struct entry *entry_ref(struct entry *entry);
void entry_unref(struct entry **entry);

/* Returns the index of the dictionary, or -ENOENT. */
int entry_find(const struct entry *entry, const char *name);

/* Fills all of @out but its data, without touching the dictionary's bytes. */
void entry_describe(const struct entry *entry, uint32_t index, struct dictionary *out);
int entry_dictionary(const struct entry *entry, uint32_t index, struct dictionary *out,
		     struct error *err);
int entry_type_ids(const struct entry *entry, struct type_ids *out, struct error *err);

/* True if @entry has a sound dictionary for the module @name, made from the BTF with this hash. */
bool entry_holds(const struct entry *entry, const char *name, const struct hash *btf_hash,
		 struct dictionary *out);

/* Checks every byte that opening did not. */
int entry_check_all(const struct entry *entry, struct error *err);

/* Lets go of the pages that checking has touched. Those that are needed again come back. */
void entry_release_pages(const struct entry *entry);

uint32_t entry_module_count(const struct entry *entry);
uint64_t entry_omitted_enumerators(const struct entry *entry);

static inline const char *entry_label(const struct entry *entry)
{
	return entry->path ?: "the entry in memory";
}

bool dictionary_is_module(const struct dictionary *dictionary);
bool dictionary_is_compressed(const struct dictionary *dictionary);

/* Describes CTF that was just converted from the BTF with this hash. */
struct dictionary dictionary_of(const char *name, const struct blob *ctf,
				uint32_t omitted_enumerators, const struct hash *btf_hash);

/* Modules fit a parent only if it has the very same bytes and type ids. */
struct hash parent_id_of(const struct hash *checksum, const struct hash *type_ids_checksum);
