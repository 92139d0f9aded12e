/* SPDX-License-Identifier: MIT */
/*
 * Reads an entry or an add-on; format.h draws them. An entry is a file with the CTF of vmlinux and
 * of any number of modules. An add-on is a file of further modules for that entry.
 *
 * Opening checks the ELF headers, the index and the archive's table, which costs little however
 * large the file is. A dictionary's bytes are checked when they are asked for. An open entry does
 * not change, so threads may read it, but its references are not counted atomically.
 *
 * Damage is -ERR_DAMAGED. An undamaged file of a later format is -ERR_LATER_FORMAT. A part that
 * the disk cannot give is the error of read(), and raises no signal.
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

/*
 * Unless @name is NULL, the file must have the key and the kind that @name gives. entry_adopt()
 * takes over @bytes, even if it fails.
 */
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

/*
 * The first is true if @entry lists the module @name as made from the BTF with this hash. The
 * second is true if that dictionary is also sound.
 */
bool entry_lists(const struct entry *entry, const char *name, const struct hash *btf_hash);
bool entry_holds(const struct entry *entry, const char *name, const struct hash *btf_hash,
		 struct dictionary *out);

/* Checks every byte that opening did not. */
int entry_check_all(const struct entry *entry, struct error *err);

/* Drops the pages that checking has touched. They are faulted in again if they are needed. */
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

/*
 * The id of a parent: the hash of its checksum and of that of its type ids. A module's dictionary
 * can be used only with a parent that has the id which it was converted for.
 */
struct hash parent_id_of(const struct hash *checksum, const struct hash *type_ids_checksum);
