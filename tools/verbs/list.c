// SPDX-License-Identifier: MIT
/* list. */
#include "cache/base/quantity.h"
#include "tools/cli/output.h"
#include "tools/cli/stores.h"
#include "tools/print/entries.h"
#include "tools/verbs/verbs.h"

#define ROW "%-*s  %7s  %10s  %-8s  %-7s  %s"

static const char *label(const struct item *item)
{
	if (!item->entry)
		return item_state_name(item->state);
	return *item->entry->release ? item->entry->release : "unknown";
}

static void print_table(struct catalog *catalog)
{
	int width = 0;

	for_each(item, &catalog->items) {
		if (item_is_archive(item) && (int)strlen(label(item)) > width)
			width = (int)strlen(label(item));
	}
	if (!width) {
		complain("no entries; 'dtrace-cache build' makes the running kernel's");
		return;
	}
	width = width < 7 ? 7 : width;
	print_line(ROW, width, "RELEASE", "MODULES", "SIZE", "PLACE", "RUNNING", "PATH");
	for_each(item, &catalog->items) {
		char modules[16] = "-", size[QUANTITY_TEXT_SIZE];

		if (item->entry)
			snprintf(modules, sizeof(modules), "%s%u",
				 item->entry->is_add_on ? "+" : "",
				 entry_module_count(item->entry));
		if (item_is_archive(item))
			print_line(ROW, width, label(item), modules,
				   quantity_format_size(size, item->file.st.st_size),
				   place_name(item->store->place),
				   catalog_is_running(catalog, &item->name.key) ? "yes" : "no",
				   item->path);
	}
}

static void print_json(struct catalog *catalog)
{
	json_object *document = json_start(), *entries = json_add_array(document, "entries");

	for_each(item, &catalog->items) {
		json_object *object;

		if (!item_is_archive(item))
			continue;
		object = json_add_object(entries, NULL);
		json_add_text(object, "path", item->path);
		json_add_text(object, "place", place_name(item->store->place));
		json_add_text(object, "kind", item->name.kind == FILE_ADD_ON ? "add-on" : "entry");
		json_add_text(object, "state", item_state_name(item->state));
		json_add_text(object, "problem", item->problem);
		json_add_flag(object, "running", catalog_is_running(catalog, &item->name.key));
		json_add_number(object, "size", item->file.st.st_size);
		json_add_number(object, "written", item->file.st.st_mtime);
		time_to_json(object, "last_used", item->last_used);
		json_add_number(object, "format", item->name.version);
		key_to_json(object, &item->name.key);
		entry_to_json(object, item->entry);
	}
	json_finish(document, true);
}

int verb_list(const struct options *options)
{
	cleanup(stores_free) struct stores stores = { 0 };
	cleanup(catalog_free) struct catalog catalog = { 0 };
	int status = open_stores(options, &stores);

	if (status)
		return status;
	status = read_catalog(&catalog, &stores);
	if (options->given & OPTION(JSON))
		print_json(&catalog);
	else
		print_table(&catalog);
	return status;
}
