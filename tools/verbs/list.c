// SPDX-License-Identifier: MIT
/* list. */
#include "cache/base/quantity.h"
#include "tools/cli/output.h"
#include "tools/cli/stores.h"
#include "tools/entries/report.h"
#include "tools/verbs/verbs.h"

#define ROW "%-*s  %7s  %10s  %-8s  %-7s  %s"

static const char *label(const struct item *item)
{
	if (item->state != ITEM_SOUND)
		return item_state_name(item->state);
	return *item->release ? item->release : "unknown";
}

static void print_row(struct catalog *catalog, const struct item *item, int width)
{
	char count[24] = "-", size[QUANTITY_TEXT_SIZE];

	if (item->entry)
		snprintf(count, sizeof(count), "%s%u", item->entry->is_add_on ? "+" : "",
			 entry_module_count(item->entry));
	else if (item->state == ITEM_SOUND)
		snprintf(count, sizeof(count), "%zu", item->piece_count);
	print_line(ROW, width, label(item), count,
		   quantity_format_size(size, item->file.st.st_size),
		   place_name(item->store->place),
		   catalog_is_running(catalog, &item->name.key) ? "yes" : "no", item->path);
}

/* Returns false, and prints nothing, if no item is to be shown. */
static bool print_table(struct catalog *catalog, bool (*is_shown)(const struct item *item),
			const char *counted)
{
	int width = 0;

	for_each(item, &catalog->items) {
		if (is_shown(item) && (int)strlen(label(item)) > width)
			width = (int)strlen(label(item));
	}
	if (!width)
		return false;
	width = width < 7 ? 7 : width;
	print_line(ROW, width, "RELEASE", counted, "SIZE", "PLACE", "RUNNING", "PATH");
	for_each(item, &catalog->items) {
		if (is_shown(item))
			print_row(catalog, item, width);
	}
	return true;
}

static void print_text(struct catalog *catalog)
{
	if (!print_table(catalog, item_is_archive, "MODULES"))
		complain("no entries; 'dtrace-cache build' makes the running kernel's");
	print_table(catalog, item_is_pieces, "PIECES");
}

static void file_to_json(json_object *to, struct catalog *catalog, const struct item *item)
{
	json_add_text(to, "path", item->path);
	json_add_text(to, "place", place_name(item->store->place));
	json_add_text(to, "state", item_state_name(item->state));
	json_add_text(to, "problem", item->problem);
	json_add_flag(to, "running", catalog_is_running(catalog, &item->name.key));
	json_add_number(to, "size", item->file.st.st_size);
	json_add_number(to, "written", item->file.st.st_mtime);
	json_add_number(to, "format", item->name.version);
	key_to_json(to, &item->name.key);
}

static void print_json(struct catalog *catalog)
{
	json_object *document = json_start(), *entries = json_add_array(document, "entries");
	json_object *pieces = json_add_array(document, "pieces");

	for_each(item, &catalog->items) {
		if (item_is_archive(item)) {
			json_object *object = json_add_object(entries, NULL);

			file_to_json(object, catalog, item);
			json_add_text(object, "kind",
				      item->name.kind == FILE_ADD_ON ? "add-on" : "entry");
			time_to_json(object, "last_used", item->last_use.time);
			entry_to_json(object, item->entry);
		} else if (item_is_pieces(item)) {
			json_object *object = json_add_object(pieces, NULL);

			file_to_json(object, catalog, item);
			json_add_text(object, "release", *item->release ? item->release : NULL);
			json_add_number(object, "count", item->piece_count);
		}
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
	for_each(item, &catalog.items) {
		item_check_contents(item);
		if (item->has_bad_block)
			complain("%s", item->problem);
	}
	if (options->given & OPTION(JSON))
		print_json(&catalog);
	else
		print_text(&catalog);
	return status;
}
