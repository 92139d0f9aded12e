// SPDX-License-Identifier: MIT
#include "tools/catalog.h"

#include "cache/base/file.h"
#include "cache/convert/convert.h"
#include "cache/source/source.h"
#include "tools/output.h"

bool catalog_is_running(struct catalog *catalog, const struct key *key)
{
	cleanup(source_free) struct source source = { 0 };
	struct error err;

	if (!catalog->knows_running && source_open(&source, NULL, &err) == 0 &&
	    source_load(&source, &err) == 0)
		catalog->running = source.key;
	catalog->knows_running = true;
	return key_equal(key, &catalog->running);
}

static void item_free(struct item *item)
{
	entry_close(&item->entry);
	free(item->path);
	free(item->problem);
}

static enum item_state open_item(struct item *item, int dir, struct error *err)
{
	const struct stored_file *file = &item->file;

	if (!file->is_entry)
		return ITEM_LEFTOVER;
	if (file->version > FORMAT_VERSION) {
		error_set(err, "%s: has the later format version %u", item->path, file->version);
		return ITEM_LATER;
	}
	switch (store_map_entry(item->store, dir, file->name, &file->key, &item->entry, err)) {
	case 0:
		return ITEM_SOUND;
	case -EBADMSG:
		return ITEM_DAMAGED;
	case -EPERM:
		return ITEM_UNTRUSTED;
	case -EPROTONOSUPPORT:
		return ITEM_LATER;
	default:
		return ITEM_UNREADABLE;
	}
}

static int add_item(struct catalog *catalog, const struct store *store, int dir,
		    const struct stored_file *file, struct error *err)
{
	cleanup(item_free) struct item item = { .store = store,
						.file = *file,
						.path = path_join(store->path, file->name) };

	if (!item.path)
		return fail_memory(err, store->path);
	item.state = open_item(&item, dir, err);
	/* A prune has just taken it. */
	if (item.state == ITEM_UNREADABLE && errno == ENOENT)
		return 0;
	item.running = catalog_is_running(catalog, &file->key);
	if ((item.state != ITEM_SOUND && item.state != ITEM_LEFTOVER &&
	     !(item.problem = strdup(err->text))) ||
	    blob_push(&catalog->items, &item))
		return fail_memory(err, store->path);
	item = (struct item){ 0 };
	return 0;
}

int catalog_add_store(struct catalog *catalog, const struct store *store, struct error *err)
{
	auto_close int dir = store_open(store, err);
	auto_blob struct blob files = { 0 };
	int ret;

	if (dir < 0)
		return dir == -ENOENT ? 0 : dir;
	ret = inventory_take(dir, store->path, &files, err);
	for (size_t i = 0; !ret && i < blob_count(&files, struct stored_file); i++)
		ret = add_item(catalog, store, dir, &blob_items(&files, struct stored_file)[i],
			       err);
	return ret;
}

int catalog_add_stores(struct catalog *catalog, const struct stores *stores)
{
	int status = EXIT_SUCCESS;
	struct error err;

	for (size_t i = 0; i < stores->count; i++) {
		int ret = catalog_add_store(catalog, &stores->list[i], &err);

		if (ret)
			complain("%s", err.text);
		if (ret && !store_is_foreign(&stores->list[i], ret))
			status = EXIT_FAILURE;
	}
	return status;
}

void catalog_free(struct catalog *catalog)
{
	for_each_item(item, catalog)
		item_free(item);
	blob_free(&catalog->items);
}

const char *item_state_name(enum item_state state)
{
	static const char *const names[] = { "ok",	     "damaged",	   "untrusted",
					     "later-format", "unreadable", "leftover" };

	return names[state];
}

void key_to_json(json_object *to, const struct key *key)
{
	char hex[HEX_SIZE(BUILD_ID_MAX)];

	json_add_text(to, "build_id",
		      key->build_id.size ?
			      hex_format(hex, key->build_id.bytes, key->build_id.size) :
			      NULL);
	json_add_text(to, "btf_hash", hex_format(hex, key->btf.bytes, sizeof(key->btf.bytes)));
}

void entry_to_json(json_object *to, const struct entry *entry)
{
	uint64_t omitted = 0;

	json_add_text(to, "release", entry && *entry->release ? entry->release : NULL);
	if (!entry)
		return;
	for (uint32_t i = 0; i < entry->member_count; i++) {
		struct member member;

		entry_describe(entry, i, &member);
		omitted += strcmp(member.name, VMLINUX_NAME) == 0 ? 0 : member.omitted_enumerators;
	}
	json_add_number(to, "modules", entry_module_count(entry));
	json_add_number(to, "revision", entry->revision);
	json_add_number(to, "omitted_enumerators", omitted);
}
