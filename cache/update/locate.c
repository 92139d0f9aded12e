// SPDX-License-Identifier: MIT
#include "cache/update/locate.h"

#include "cache/convert/convert.h"
#include "cache/upkeep/catalog.h"

struct search {
	struct entry_set *set;
	const struct log *log;
	struct error *miss; /* takes the first problem, and is then NULL */
};

static void note(struct search *search, int result, const struct error *err)
{
	if (!result || result == -ENOENT)
		return;
	if (result == -ERR_DAMAGED || error_is_bad_block(result))
		search->set->has_met_damage = true;
	log_write(search->log, result == -ERR_MISMATCH ? LOG_LEVEL_DEBUG : LOG_LEVEL_WARN, "%s",
		  err->text);
	if (search->miss)
		*take_ptr(search->miss) = *err;
}

static int map_file(struct search *search, const struct store *store, int dir,
		    const struct file_name *name, struct error *err)
{
	cleanup(entry_unref) struct entry *entry = NULL;
	char text[FILE_NAME_SIZE];
	int ret = catalog_map(store, dir, file_name_format(text, name), name, &entry, err);

	if (ret || entry_set_has_file(search->set, &entry->st))
		return ret;
	if (entry->revision < CONVERTER_REVISION)
		return fail(err, ERR_MISMATCH, "%s: made by the older converter revision %u",
			    entry->path, entry->revision);
	ret = entry_set_add(search->set, &entry, err);
	if (!ret)
		log_debug(search->log, "mapped %s/%s", store->path, text);
	return ret;
}

static void map_entry(struct search *search, const struct store *store)
{
	const struct file_name name = { .key = search->set->key, .kind = FILE_ENTRY };
	struct error err;
	auto_close int dir = store_open(store, &err);

	note(search, dir < 0 ? dir : map_file(search, store, dir, &name, &err), &err);
}

static void map_add_ons(struct search *search, const struct store *store)
{
	auto_vector stored_file_list files = { 0 };
	char stem[FILE_NAME_SIZE];
	struct error err;
	auto_close int dir = store_open(store, &err);

	if (dir < 0)
		return;
	note(search, store_list(store, dir, file_name_stem(stem, &search->set->key), &files, &err),
	     &err);
	for_each(file, &files) {
		struct file_name name;
		const char *rest = file_name_parse(file->name, &name);

		if (rest && !*rest && name.kind == FILE_ADD_ON && name.version == FORMAT_VERSION &&
		    !entry_set_has_file(search->set, &file->st))
			note(search, map_file(search, store, dir, &name, &err), &err);
	}
}

bool locate_base(struct entry_set *set, const struct context *context, struct error *miss)
{
	struct search search = { set, &context->log, miss };

	if (context->settings.off_by)
		error_set(miss, "%s turns the cache off", context->settings.off_by);
	else
		error_set(miss, "no store has an entry for this kernel");
	for (size_t i = 0; i < context->stores.count && !set->base; i++)
		map_entry(&search, &context->stores.list[i]);
	return set->base;
}

void locate_all(struct entry_set *set, const struct context *context, const struct log *log)
{
	struct search search = { .set = set, .log = log };
	const struct stores *stores = &context->stores;

	for (size_t i = 0; i < stores->count; i++)
		map_entry(&search, &stores->list[i]);
	for (size_t i = 0; set->base && i < stores->count; i++)
		map_add_ons(&search, &stores->list[i]);
}
