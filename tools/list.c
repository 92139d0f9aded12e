// SPDX-License-Identifier: MIT
/* list. */
#include "cache/base/quantity.h"
#include "tools/catalog.h"
#include "tools/output.h"
#include "tools/verbs.h"

#define ROW "%-*s  %7s  %10s  %-8s  %-7s  %s"

static const char *label(const struct item *item)
{
	if (!item->entry)
		return item_state_name(item->state);
	return *item->entry->release ? item->entry->release : "unknown";
}

static void print_table(const struct catalog *catalog)
{
	int width = 0;

	for_each_item(item, catalog) {
		if (item->state != ITEM_LEFTOVER && (int)strlen(label(item)) > width)
			width = (int)strlen(label(item));
	}
	if (!width) {
		complain("no entries; 'dtrace-cache build' makes the running kernel's");
		return;
	}
	width = width < 7 ? 7 : width;
	print_line(ROW, width, "RELEASE", "MODULES", "SIZE", "PLACE", "RUNNING", "PATH");
	for_each_item(item, catalog) {
		char modules[16] = "-", size[QUANTITY_TEXT_SIZE];

		if (item->entry)
			snprintf(modules, sizeof(modules), "%u", entry_module_count(item->entry));
		if (item->state != ITEM_LEFTOVER)
			print_line(ROW, width, label(item), modules,
				   quantity_format_size(size, item->file.st.st_size),
				   place_name(item->store->place), item->running ? "yes" : "no",
				   item->path);
	}
}

static void print_json(const struct catalog *catalog)
{
	json_object *document = json_start(), *entries = json_add_array(document, "entries");

	for_each_item(item, catalog) {
		json_object *object;

		if (item->state == ITEM_LEFTOVER)
			continue;
		object = json_add_object(entries, NULL);
		json_add_text(object, "path", item->path);
		json_add_text(object, "place", place_name(item->store->place));
		json_add_text(object, "state", item_state_name(item->state));
		json_add_text(object, "problem", item->problem);
		json_add_flag(object, "running", item->running);
		json_add_number(object, "size", item->file.st.st_size);
		json_add_number(object, "written", item->file.st.st_mtime);
		json_add_number(object, "format", item->file.version);
		key_to_json(object, &item->file.key);
		entry_to_json(object, item->entry);
	}
	json_finish(document, true);
}

int verb_list(const struct options *options)
{
	cleanup(stores_free) struct stores stores = { 0 };
	cleanup(catalog_free) struct catalog catalog = { 0 };
	struct error err;
	int status;

	if (stores_init(&stores, options->cache_dir, &err))
		return complain("%s", err.text);
	status = catalog_add_stores(&catalog, &stores);
	if (options->given & OPTION(JSON))
		print_json(&catalog);
	else
		print_table(&catalog);
	return status;
}
