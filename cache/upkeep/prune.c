// SPDX-License-Identifier: MIT
#include "cache/upkeep/prune.h"

#include "cache/store/claim.h"

static bool keeps_key(const struct catalog *catalog, const struct key *key)
{
	for_each(item, &catalog->items) {
		if (item->entry && !item->verdict && key_equal(&item->name.key, key))
			return true;
	}
	return false;
}

int prune_store(const struct stores *stores, const struct store *store, int dir,
		const struct pruning *pruning, struct error *err)
{
	cleanup(catalog_free) struct catalog catalog = { 0 };
	const struct policy *policy = &pruning->policy;

	/* Without all the stores, an add-on might seem to have lost its entry. */
	for (size_t i = 0; i < stores->count; i++) {
		int ret = catalog_add_store(&catalog, stores, &stores->list[i], err);

		if (ret && (&stores->list[i] == store || ret != -ERR_UNTRUSTED))
			return ret;
	}
	retention_mark(&catalog, store, policy);

	for_each(item, &catalog.items) {
		int result =
			item->verdict ? store_remove(dir, &item->file, pruning->dry_run) : -EBUSY;

		if (result != -EBUSY)
			pruning->report(pruning->arg, item, result);
		if (!result && !pruning->dry_run && !keeps_key(&catalog, &item->name.key))
			last_use_forget(store, dir, &item->name.key);
	}
	if (pruning->dry_run)
		return 0;
	if (policy->everything && !policy->release)
		last_use_forget(store, dir, NULL);
	else
		last_use_save(stores, store, dir);
	return 0;
}

/* What follows the name of one of our files in @file's name; or NULL if it is not ours. */
static const char *after_our_name(const struct stored_file *file)
{
	struct file_name name;

	return file_name_parse(file->name, &name);
}

void prune_leftovers(const struct store *store, int dir, const struct log *log)
{
	auto_vector stored_file_list files = { 0 };
	struct error unused;

	store_list(store, dir, "", &files, &unused);
	for_each(file, &files) {
		const char *suffix = claim_suffix(file->name);

		if (suffix && suffix == after_our_name(file) && store_remove(dir, file, false) == 0)
			log_debug(log, "removed %s/%s, which a writer left", store->path,
				  file->name);
	}
}

static int oldest_first(const void *left, const void *right)
{
	const time_t a = ((const struct stored_file *)left)->st.st_mtime,
		     b = ((const struct stored_file *)right)->st.st_mtime;

	return (a > b) - (a < b);
}

uint64_t prune_indexes(const struct store *store, int dir, uint64_t max_size)
{
	auto_vector stored_file_list files = { 0 };
	struct error unused;
	uint64_t total = 0;

	store_list(store, dir, "", &files, &unused);
	vector_sort(&files, oldest_first);
	for_each(file, &files)
		total += after_our_name(file) ? file->st.st_size : 0;
	for_each(file, &files) {
		struct file_name name;

		if (total > max_size && file_name_parse(file->name, &name) &&
		    name.kind == FILE_NAMES && store_remove(dir, file, false) == 0)
			total -= file->st.st_size;
	}
	return total;
}

static void log_removal(void *log, const struct item *item, int result)
{
	if (!result)
		log_debug(log, "removed %s: %s", item->path, item->verdict);
}

void prune_after_write(const struct stores *stores, const struct store *store, int dir,
		       const struct write_info *write, const struct log *log)
{
	const struct pruning pruning = {
		.policy = { .max_count = NO_LIMIT,
			    .max_size = write->max_size,
			    .max_age = NO_LIMIT,
			    .written = &write->file },
		.report = log_removal,
		.arg = (void *)log,
	};
	struct error unused;

	if (prune_indexes(store, dir, write->max_size) > write->max_size || write->outdates_a_file)
		prune_store(stores, store, dir, &pruning, &unused);
	else
		last_use_save(stores, store, dir);
}
