/* SPDX-License-Identifier: MIT */
/*
 * One kernel's types, as far as this process holds them: the BTF, and the entries that it has
 * mapped. Entries are added and never dropped, because dictionaries point into them.
 *
 * The first entry gives the parent dictionary. Later ones count only if they have the very same
 * parent, so any module that is found here fits it. Nothing here locks.
 */
#pragma once

#include "cache/base/log.h"
#include "cache/convert/convert.h"
#include "cache/source/source.h"
#include "cache/store/store.h"

struct kernel_types {
	struct key key;
	char *vmlinux_path;
	struct blob raw;
	struct parsed_btf vmlinux; /* after types_parse() */
	struct names names;	   /* of vmlinux, once a module has been converted */

	struct entry *entries;	  /* the newest first */
	const struct entry *base; /* where parent and type_ids are from; NULL without entries */
	struct member parent;
	struct type_ids type_ids;

	struct error miss; /* why types_look() last found nothing usable */
};

/* Takes the BTF of a loaded source. */
int types_init(struct kernel_types *types, struct source *source, struct error *err);
void types_free(struct kernel_types *types);

/* Has libbpf parse vmlinux's BTF, once. */
int types_parse(struct kernel_types *types, struct error *err);

enum look {
	LOOK_FIRST, /* stop at the first usable entry */
	LOOK_ALL,
	LOOK_OLDER, /* as LOOK_FIRST, but an entry of an older converter revision will do */
};

/* Maps the entries for this key that the stores hold now. Returns whether it has a base. */
bool types_look(struct kernel_types *types, const struct stores *stores, enum look look,
		const struct log *log);

/* Takes @entry, whether it is kept or not. */
int types_add(struct kernel_types *types, struct entry **entry, struct error *err);

/* The sound member for the module @name that was made from the BTF with this hash. */
bool types_find_module(const struct entry *entries, const char *name, const struct hash *btf_hash,
		       struct member *out);
