// SPDX-License-Identifier: MIT
/* prune. */
#include "cache/upkeep/prune.h"

#include <fcntl.h>

#include "cache/base/quantity.h"
#include "cache/upkeep/notebook.h"
#include "tools/cli/json.h"
#include "tools/cli/output.h"
#include "tools/cli/stores.h"
#include "tools/kernel/package/installed.h"
#include "tools/verbs/verbs.h"

#define CHOICES \
	(OPTION(KEEP) | OPTION(OLDER_THAN) | OPTION(MAX_SIZE) | OPTION(OF_KERNEL) | OPTION(ALL))

struct run {
	bool dry, json;
	json_object *removed;
	uint64_t freed;
	int status;
};

static void report(void *arg, const struct item *item, int result)
{
	struct run *run = arg;
	char size[QUANTITY_TEXT_SIZE];
	json_object *object;

	if (result) {
		run->status = complain("%s: cannot remove: %s", item->path, strerror(-result));
		return;
	}
	run->freed += item->file.st.st_size;
	object = json_add_object(run->removed, NULL);
	json_add_text(object, "path", item->path);
	json_add_number(object, "size", item->file.st.st_size);
	json_add_text(object, "reason", item->verdict);
	if (!run->json)
		print_line("%s %s (%s): %s", run->dry ? "would remove" : "removed", item->path,
			   quantity_format_size(size, item->file.st.st_size), item->verdict);
}

static bool is_installed(void *installed, const struct key *key, const char *release)
{
	return installed_may_have(installed, key, release);
}

static struct policy policy_of(const struct options *options, struct installed *installed)
{
	const uint64_t given = options->given;

	return (struct policy){
		.max_count = given & OPTION(KEEP) ? options->keep : NO_LIMIT,
		.max_size = given & OPTION(MAX_SIZE) ? options->max_size : NO_LIMIT,
		.max_age = given & OPTION(OLDER_THAN) ? options->older_than : NO_LIMIT,
		.everything = given & OPTION(ALL) || (given & CHOICES) == OPTION(OF_KERNEL),
		.release = options->kernel,
		.is_installed = given & CHOICES ? NULL : is_installed,
		.arg = installed,
	};
}

static int prune_one(const struct stores *stores, const struct store *store,
		     const struct pruning *pruning, struct error *err)
{
	auto_close int dir = store_open(store, err);
	int ret;

	if (dir == -ENOENT || store_is_foreign(store, dir))
		return 0;
	if (dir < 0)
		return dir;
	if (faccessat(dir, ".", W_OK, AT_EACCESS) == 0)
		return prune_store(stores, store, dir, pruning, err);
	ret = fail_errno(err, "%s: not pruned", store->path);
	/* Other users prune their own store, and are not expected to write the system's. */
	if (store->place != PLACE_SYSTEM || geteuid() == 0)
		return ret;
	complain("%s", err->text);
	return 0;
}

int verb_prune(const struct options *options)
{
	cleanup(installed_free) struct installed installed = { 0 };
	cleanup(stores_free) struct stores stores = { 0 };
	struct run run = { .dry = options->given & OPTION(DRY_RUN),
			   .json = options->given & OPTION(JSON) };
	const struct pruning pruning = { policy_of(options, &installed), run.dry, report, &run };
	json_object *document = json_start();
	char size[QUANTITY_TEXT_SIZE];
	struct error err;
	size_t count;

	json_add_flag(document, "dry_run", run.dry);
	run.removed = json_add_array(document, "removed");
	if (pruning.policy.is_installed && installed_scan(&installed, options->root, &err))
		run.status = complain("%s", err.text);
	else
		run.status = open_stores(options, &stores);
	for (size_t i = 0; i < stores.count; i++) {
		const struct store *store = &stores.list[i];

		if (store->place == PLACE_PACKAGED && !i)
			run.status = complain("%s: the packagers' directory is never pruned",
					      store->path);
		else if (store->place != PLACE_PACKAGED &&
			 prune_one(&stores, store, &pruning, &err))
			run.status = complain("%s", err.text);
	}
	if (pruning.policy.everything && !pruning.policy.release && !run.dry)
		notebook_clear(&stores);

	count = json_object_array_length(run.removed);
	if (!run.json)
		print_line("%s %s in %zu %s", run.dry ? "would free" : "freed",
			   quantity_format_size(size, run.freed), count,
			   plural(count, "file", "files"));
	json_add_number(document, "freed", run.freed);
	json_finish(document, run.json);
	return run.status;
}
