// SPDX-License-Identifier: MIT
#include "cache/upkeep/catalog.h"

#include <stdio.h>
#include <sys/param.h>

#include "cache/base/file.h"
#include "cache/entry/checksum.h"
#include "cache/source/notes.h"
#include "cache/source/source.h"
#include "cache/store/claim.h"

bool catalog_is_running(struct catalog *catalog, const struct key *key)
{
	cleanup(source_free) struct source source = { 0 };
	struct key running = { 0 };
	struct error err;

	/* A kernel has pieces even if it has no BTF. */
	if (!key_has_btf(key))
		return notes_running_build_id(&running.build_id, &err) == 0 &&
		       key_matches(key, &running);
	if (!catalog->knows_running && source_open(&source, NULL, &err) == 0 &&
	    vmlinux_load(&source.vmlinux, &err) == 0)
		catalog->running = source.vmlinux.key;
	catalog->knows_running = true;
	return key_equal(key, &catalog->running);
}

int catalog_map(const struct store *store, int dir, const char *file_name,
		const struct file_name *name, struct entry **out, struct error *err)
{
	auto_free char *path = path_join(store->path, file_name);
	auto_close int fd =
		path ? store_open_file(dir, file_name, path, err) : fail_memory(err, store->path);

	return fd < 0 ? fd : entry_map(fd, path, name, out, err);
}

int catalog_read_pieces(const struct store *store, int dir, const char *file_name,
			const struct file_name *name, struct pieces *out, struct error *err)
{
	auto_free char *path = path_join(store->path, file_name);
	auto_close int fd =
		path ? store_open_file(dir, file_name, path, err) : fail_memory(err, store->path);

	return fd < 0 ? fd : pieces_read(fd, path, name, out, err);
}

int catalog_check_replaceable(int read_result, struct error *err)
{
	switch (read_result) {
	case -ENOENT:
	case -EACCES:
	case -ERR_DAMAGED:
	case -ERR_UNTRUSTED:
		return 0;
	case -ERR_LATER_FORMAT:
		return fail(err, ERR_LATER_FORMAT, "%s, and is left alone", err->text);
	default:
		return error_is_bad_block(read_result) ? 0 : read_result;
	}
}

static void item_free(struct item *item)
{
	entry_unref(&item->entry);
	free(item->path);
	free(item->problem);
}

static int open_pieces(struct item *item, int dir, struct error *err)
{
	cleanup(pieces_free) struct pieces pieces = { 0 };
	int ret = catalog_read_pieces(item->store, dir, item->file.name, &item->name, &pieces, err);

	if (ret)
		return ret;
	item->piece_count = pieces.list.count;
	memcpy(item->release, pieces.release, sizeof(item->release));
	return 0;
}

static int open_item(struct item *item, int dir, struct error *err)
{
	int ret = check_format_version(item->name.version, item->path, err);

	if (ret)
		return ret;
	if (item->name.kind == FILE_PIECES)
		return open_pieces(item, dir, err);
	if (!file_kind_holds_types(item->name.kind))
		return 0;
	ret = catalog_map(item->store, dir, item->file.name, &item->name, &item->entry, err);
	if (!ret)
		snprintf(item->release, sizeof(item->release), "%s", item->entry->release);
	return ret;
}

static enum item_state state_of(int result)
{
	switch (result) {
	case 0:
		return ITEM_SOUND;
	case -ERR_DAMAGED:
		return ITEM_DAMAGED;
	case -ERR_UNTRUSTED:
		return ITEM_UNTRUSTED;
	case -ERR_LATER_FORMAT:
		return ITEM_LATER;
	default:
		return ITEM_UNREADABLE;
	}
}

static int set_problem(struct item *item, int result, const struct error *err)
{
	item->state = state_of(result);
	item->has_bad_block = error_is_bad_block(result);
	item->problem = strdup(err->text);
	return item->problem ? 0 : -ENOMEM;
}

static int check_readable(const struct item *item, struct error *err)
{
	auto_close int fd = file_open(item->path, err);

	return fd < 0 ? fd : file_check_readable(fd, item->path, 0, item->file.st.st_size, err);
}

void item_check_contents(struct item *item)
{
	struct error err;
	int result;

	if (item->state != ITEM_SOUND || item->name.kind == FILE_PIECES)
		return;
	if (item->entry) {
		result = entry_check_all(item->entry, &err);
	} else {
		/* What else is wrong with a private file, its reader finds and mends. */
		result = check_readable(item, &err);
		if (!error_is_bad_block(result))
			return;
	}
	/* With -ENOENT, the file has been removed or replaced since it was opened. */
	if (result && result != -ENOENT)
		set_problem(item, result, &err);
}

static int add_item(struct catalog *catalog, const struct stores *stores, const struct store *store,
		    int dir, const struct stored_file *file, struct error *err)
{
	cleanup(item_free) struct item item = { .store = store, .file = *file };
	const char *rest = file_name_parse(file->name, &item.name);
	int result;

	if (!rest || (*rest && rest != claim_suffix(file->name)))
		return 0;
	item.path = path_join(store->path, file->name);
	if (!item.path)
		return fail_memory(err, store->path);
	result = *rest ? 0 : open_item(&item, dir, err);
	if (result == -ENOENT)
		return 0; /* a prune has just taken it */
	item.state = *rest ? ITEM_LEFTOVER : ITEM_SOUND;
	item.last_use = last_use_find(stores, &item.name.key);
	if ((result && set_problem(&item, result, err)) || vector_push(&catalog->items, item))
		return fail_memory(err, store->path);
	item = (struct item){ 0 };
	return 0;
}

static int latest_first(const void *left, const void *right)
{
	const struct item *a = left, *b = right;
	const struct timespec *written = &a->file.st.st_mtim, *other = &b->file.st.st_mtim;

	if (item_last_access(a) != item_last_access(b))
		return item_last_access(a) < item_last_access(b) ? 1 : -1;
	if (written->tv_sec != other->tv_sec)
		return written->tv_sec < other->tv_sec ? 1 : -1;
	if (written->tv_nsec != other->tv_nsec)
		return written->tv_nsec < other->tv_nsec ? 1 : -1;
	return strcmp(a->file.name, b->file.name);
}

int catalog_add_store(struct catalog *catalog, const struct stores *stores,
		      const struct store *store, struct error *err)
{
	auto_close int dir = store_open(store, err);
	auto_vector stored_file_list files = { 0 };
	size_t first = catalog->items.count;
	int ret;

	if (dir < 0)
		return dir == -ENOENT || store_is_foreign(store, dir) ? 0 : dir;
	ret = store_list(store, dir, "", &files, err);
	for (size_t i = 0; !ret && i < files.count; i++)
		ret = add_item(catalog, stores, store, dir, &files.items[i], err);
	if (catalog->items.count > first)
		qsort(catalog->items.items + first, catalog->items.count - first,
		      sizeof(struct item), latest_first);
	return ret;
}

void catalog_free(struct catalog *catalog)
{
	for_each(item, &catalog->items)
		item_free(item);
	vector_free(&catalog->items);
}

bool item_is_archive(const struct item *item)
{
	return item->state != ITEM_LEFTOVER && file_kind_holds_types(item->name.kind);
}

bool item_is_pieces(const struct item *item)
{
	return item->state != ITEM_LEFTOVER && item->name.kind == FILE_PIECES;
}

time_t item_last_access(const struct item *item)
{
	return MAX(item->last_use.time, item->file.st.st_mtime);
}

const char *item_state_name(enum item_state state)
{
	static const char *const names[] = { "ok",	     "damaged",	   "untrusted",
					     "later-format", "unreadable", "leftover" };

	return names[state];
}

bool store_is_foreign(const struct store *store, int error)
{
	return store->place == PLACE_USER && (error == -ERR_UNTRUSTED || error == -EACCES);
}
