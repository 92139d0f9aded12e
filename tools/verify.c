// SPDX-License-Identifier: MIT
/* verify. */
#include <inttypes.h>

#include "cache/base/file.h"
#include "cache/verify/verify.h"
#include "tools/catalog.h"
#include "tools/output.h"
#include "tools/target.h"
#include "tools/verbs.h"

#define MAX_SHOWN 100

struct run {
	bool json;
	struct source *source; /* or NULL */
	json_object *entries;
	json_object *shown; /* the differences of the entry at hand */
	int status;
};

static void show_difference(void *arg, const char *module, const char *difference)
{
	struct run *run = arg;
	char text[2048];

	if (json_object_array_length(run->shown) == MAX_SHOWN)
		return;
	snprintf(text, sizeof(text), "%s: %s", module, difference);
	json_add_text(run->shown, NULL, text);
	if (!run->json)
		print_line("%s", text);
}

/* Without an @entry, @problem says why. */
static void check(struct run *run, const char *path, const struct entry *entry, const char *problem)
{
	cleanup(comparison_free) struct comparison comparison = { .report = show_difference,
								  .arg = run };
	json_object *object = json_add_object(run->entries, NULL);
	struct error err;

	json_add_text(object, "path", path);
	run->shown = json_add_array(object, "first_differences");
	if (entry && (verify_entry(entry, &err) ||
		      (run->source && verify_against(entry, run->source, &comparison, &err)))) {
		problem = err.text;
	} else if (comparison.differences) {
		error_set(&err, "%s: %" PRIu64 " of %" PRIu64 " named types differ from the BTF",
			  path, comparison.differences, comparison.checked);
		problem = err.text;
	}
	json_add_flag(object, "ok", !problem);
	json_add_text(object, "problem", problem);
	json_add_number(object, "checked", comparison.checked);
	json_add_number(object, "differences", comparison.differences);

	if (problem)
		run->status = EXIT_FAILURE;
	if (run->json)
		return;
	if (problem)
		print_line("%s", problem);
	else if (run->source)
		print_line("%s: ok, and %" PRIu64 " named types agree with the BTF", path,
			   comparison.checked);
	else
		print_line("%s: ok", path);
}

static void check_file(struct run *run, const char *path)
{
	cleanup(entry_close) struct entry *entry = NULL;
	struct error err;
	auto_close int fd = file_open(path, &err);
	struct key key;
	uint32_t version;
	const char *rest = key_parse_file_name(basename(path), &key, &version);

	if (fd >= 0)
		entry_map(fd, path, rest && !*rest ? &key : NULL, &entry, &err);
	check(run, path, entry, entry ? NULL : err.text);
}

static void check_stores(struct run *run, const char *cache_dir)
{
	cleanup(stores_free) struct stores stores = { 0 };
	cleanup(catalog_free) struct catalog catalog = { 0 };
	struct error err;

	if (stores_init(&stores, cache_dir, &err))
		run->status = complain("%s", err.text);
	run->status |= catalog_add_stores(&catalog, &stores);
	for_each_item(item, &catalog) {
		if (item->state == ITEM_LEFTOVER ||
		    (run->source && !key_equal(&item->file.key, &run->source->key)))
			continue;
		if (item->state == ITEM_LATER)
			complain("%s, and is not checked", item->problem);
		else
			check(run, item->path, item->entry, item->problem);
	}
	if (json_object_array_length(run->entries))
		return;
	if (run->source)
		run->status =
			complain("no store has an entry for %s; 'dtrace-cache build' makes one",
				 run->source->vmlinux_path);
	else
		complain("no entries to check");
}

int verb_verify(const struct options *options)
{
	cleanup(source_free) struct source source = { 0 };
	struct run run = { .json = options->given & OPTION(JSON),
			   .source = options->given & SOURCE_CHOICES ? &source : NULL };
	json_object *document;
	struct error err;

	if (run.source && target_open_source(options, &source, &err))
		return complain("%s", err.text);
	document = json_start();
	run.entries = json_add_array(document, "entries");
	for (char **path = options->operands; *path; path++)
		check_file(&run, *path);
	if (!*options->operands)
		check_stores(&run, options->cache_dir);
	json_add_flag(document, "ok", run.status == EXIT_SUCCESS);
	json_finish(document, run.json);
	return run.status;
}
