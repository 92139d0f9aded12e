/* SPDX-License-Identifier: MIT */
/* The files of the stores, as list, status, verify and prune see them. */
#pragma once

#include "cache/store/inventory.h"
#include "cache/store/store.h"
#include "tools/json.h"

enum item_state {
	ITEM_SOUND, /* as far as opening it shows */
	ITEM_DAMAGED,
	ITEM_UNTRUSTED,
	ITEM_LATER, /* of a later format version */
	ITEM_UNREADABLE,
	ITEM_LEFTOVER, /* a writer's lock or temporary file */
};

struct item {
	const struct store *store;
	struct stored_file file;
	char *path;
	enum item_state state;
	char *problem;	     /* unless it is sound or a leftover */
	struct entry *entry; /* if it is sound */
	bool running;
};

struct catalog {
	struct blob items; /* struct item: store by store, the newest first */
	bool knows_running;
	struct key running;
};

/* With sudo, HOME may be another user's. That their store does not open is no failure. */
static inline bool store_is_foreign(const struct store *store, int error)
{
	return store->place == PLACE_USER && (error == -EPERM || error == -EACCES);
}

/* A missing store has no items. */
int catalog_add_store(struct catalog *catalog, const struct store *store, struct error *err);
/* Says what cannot be listed, and goes on. Returns an exit status. */
int catalog_add_stores(struct catalog *catalog, const struct stores *stores);
void catalog_free(struct catalog *catalog);

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared */
#define for_each_item(item, catalog)                                         \
	for (struct item *item = blob_items(&(catalog)->items, struct item); \
	     item && (uint8_t *)item < (catalog)->items.data + (catalog)->items.size; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

bool catalog_is_running(struct catalog *catalog, const struct key *key);
const char *item_state_name(enum item_state state);

/* The fields that describe a key, and an entry, in every verb's JSON. @entry may be NULL. */
void key_to_json(json_object *to, const struct key *key);
void entry_to_json(json_object *to, const struct entry *entry);
