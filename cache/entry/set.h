/* SPDX-License-Identifier: MIT */
/*
 * The entries and add-ons of one kernel that a process has mapped, searched as one.
 *
 *	KEY.v1.ctfa      shared_ctf, vmlinux, ext4     the base
 *	KEY+ID.v1.ctfa   xfs                           added when xfs was loaded
 *
 * The first entry is the base, which gives the parent dictionary. A later file is accepted only if
 * it was made for the same parent, so every module in the set can be used with it. A file with the
 * path of an earlier one replaces that one, unless it is the base. Nothing here locks.
 */
#pragma once

#include "cache/base/vector.h"
#include "cache/entry/entry.h"

struct entry_set {
	struct key key;
	VECTOR(struct entry *) entries; /* in the order in which they came */
	struct entry *base;		/* NULL while the set is empty */
	struct dictionary parent;
	struct type_ids type_ids;
	bool has_met_damage; /* a file of this kernel was left out for that, or for a bad block */
};

void entry_set_free(struct entry_set *set);

/* Takes over the reference @entry, even on failure. A file for another parent is -ERR_MISMATCH. */
int entry_set_add(struct entry_set *set, struct entry **entry, struct error *err);

/* Starts the zeroed @set with the key and the base of @other. Returns 0 or -ENOMEM. */
int entry_set_start_from(struct entry_set *set, const struct entry_set *other);

/* Adds to @set what @other has. */
int entry_set_merge(struct entry_set *set, const struct entry_set *other, struct error *err);

/* True if the file with this device and inode is in the set. */
bool entry_set_has_file(const struct entry_set *set, const struct stat *st);

/* The first file that has a module of this name, from whatever BTF; or NULL. */
struct entry *entry_set_find_name(const struct entry_set *set, const char *name);

/* The first file for which entry_holds(); or NULL. */
struct entry *entry_set_find(const struct entry_set *set, const char *name,
			     const struct hash *btf_hash, struct dictionary *out);
