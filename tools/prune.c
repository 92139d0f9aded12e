// SPDX-License-Identifier: MIT
/* prune. */
#include <fcntl.h>

#include "cache/base/quantity.h"
#include "tools/output.h"
#include "tools/retention.h"
#include "tools/verbs.h"

struct run {
	struct retention retention;
	bool dry, json;
	json_object *removed;
	uint64_t freed;
	int status;
};

static void consider(struct run *run, int dir, const struct item *item)
{
	const char *reason = retention_judge(&run->retention, item);
	int ret = reason ? inventory_remove(dir, &item->file, run->dry) : -EBUSY;
	char size[QUANTITY_TEXT_SIZE];
	json_object *object;

	if (ret && ret != -EBUSY)
		run->status = complain("%s: cannot remove: %s", item->path, strerror(-ret));
	if (ret)
		return;
	run->freed += item->file.st.st_size;
	object = json_add_object(run->removed, NULL);
	json_add_text(object, "path", item->path);
	json_add_number(object, "size", item->file.st.st_size);
	json_add_text(object, "reason", reason);
	if (!run->json)
		print_line("%s %s (%s): %s", run->dry ? "would remove" : "removed", item->path,
			   quantity_format_size(size, item->file.st.st_size), reason);
}

static int prune_store(struct run *run, const struct store *store, struct error *err)
{
	cleanup(catalog_free) struct catalog catalog = { 0 };
	auto_close int dir = store_open(store, err);
	int ret;

	if (dir == -ENOENT || store_is_foreign(store, dir))
		return 0;
	if (dir < 0)
		return dir;
	if (faccessat(dir, ".", W_OK, AT_EACCESS)) {
		ret = fail_errno(err, "%s: not pruned", store->path);
		if (store->place != PLACE_SYSTEM)
			return ret;
		complain("%s", err->text);
		return 0;
	}

	ret = catalog_add_store(&catalog, store, err);
	run->retention.kept = run->retention.kept_size = 0;
	for (int running = 1; !ret && running >= 0; running--) {
		for_each_item(item, &catalog) {
			if (item->running == running)
				consider(run, dir, item);
		}
	}
	return ret;
}

int verb_prune(const struct options *options)
{
	cleanup(stores_free) struct stores stores = { 0 };
	struct run run = { .dry = options->given & OPTION(DRY_RUN),
			   .json = options->given & OPTION(JSON) };
	json_object *document = json_start();
	char size[QUANTITY_TEXT_SIZE];
	struct error err;
	size_t count;

	json_add_flag(document, "dry_run", run.dry);
	run.removed = json_add_array(document, "removed");
	if (retention_start(&run.retention, options, &err) ||
	    stores_init(&stores, options->cache_dir, &err))
		run.status = complain("%s", err.text);
	for (size_t i = 0; i < stores.count; i++) {
		const struct store *store = &stores.list[i];

		if (store->place == PLACE_PACKAGED && !i)
			run.status = complain("%s: the packagers' directory is never pruned",
					      store->path);
		else if (store->place != PLACE_PACKAGED && prune_store(&run, store, &err))
			run.status = complain("%s", err.text);
	}

	count = json_object_array_length(run.removed);
	if (!run.json)
		print_line("%s %s in %zu %s", run.dry ? "would free" : "freed",
			   quantity_format_size(size, run.freed), count,
			   plural(count, "file", "files"));
	json_add_number(document, "freed", run.freed);
	json_finish(document, run.json);
	retention_free(&run.retention);
	return run.status;
}
