/* SPDX-License-Identifier: MIT */
/*
 * The catalogue has an item for each of our files in the stores. The item says what kind of file it
 * is, and whether it can be used. `list`, `status` and pruning all start from it.
 */
#pragma once

#include "cache/entry/entry.h"
#include "cache/entry/pieces.h"
#include "cache/store/files.h"
#include "cache/upkeep/last_use.h"

enum item_state {
	ITEM_SOUND, /* as far as opening it shows, or item_check_contents() */
	ITEM_DAMAGED,
	ITEM_UNTRUSTED,
	ITEM_LATER, /* of a later format version */
	ITEM_UNREADABLE,
	ITEM_LEFTOVER, /* a writer's lock or temporary file */
};

struct item {
	const struct store *store;
	struct stored_file file;
	struct file_name name;
	char *path;
	enum item_state state;
	bool has_bad_block;	    /* that is why it is unreadable */
	char *problem;		    /* unless it is sound or a leftover */
	struct entry *entry;	    /* if it is an entry or an add-on that opens */
	size_t piece_count;	    /* if it is a sound file of pieces */
	char release[RELEASE_SIZE]; /* if it is any of those; empty if unknown */
	struct last_use last_use;   /* of its kernel's types */
	const char *verdict;	    /* why retention_mark() would have it removed, or NULL */
};

struct catalog {
	/* Store by store. Within a store, by item_last_access(), the latest first. */
	VECTOR(struct item) items;
	bool knows_running;
	struct key running;
};

/* @store is one of @stores. A missing store has no items, and neither has another user's. */
int catalog_add_store(struct catalog *catalog, const struct stores *stores,
		      const struct store *store, struct error *err);
void catalog_free(struct catalog *catalog);

/* True if @key is the running kernel's. The key of a file of pieces need match only by build-id. */
bool catalog_is_running(struct catalog *catalog, const struct key *key);

/* Reads what opening the file has not, and records in the item what is wrong with it. */
void item_check_contents(struct item *item);

/* True for an entry or an add-on, in whatever state. */
bool item_is_archive(const struct item *item);

/* Likewise for a file of pieces. */
bool item_is_pieces(const struct item *item);

/* When it was last used or else written. */
time_t item_last_access(const struct item *item);
const char *item_state_name(enum item_state state);

/* Maps the entry or add-on @file_name of the open store @dir, if it is trusted and is @name. */
int catalog_map(const struct store *store, int dir, const char *file_name,
		const struct file_name *name, struct entry **out, struct error *err);

/* Likewise reads a file of pieces. Free the zeroed @out in any case. */
int catalog_read_pieces(const struct store *store, int dir, const char *file_name,
			const struct file_name *name, struct pieces *out, struct error *err);

/*
 * Takes the result of either, with its message in @err, and returns 0 if a writer may replace that
 * file. A file that is missing, damaged or untrusted, or has a bad block, may be replaced. One of a
 * later format may not. Neither may one that only this process cannot read, as for want of memory.
 */
int catalog_check_replaceable(int read_result, struct error *err);

/*
 * True if @error from opening @store only means that it is another user's, as HOME may be under
 * sudo. Such a store is skipped without a message.
 */
bool store_is_foreign(const struct store *store, int error);
