// SPDX-License-Identifier: MIT
/* status, as JSON. */
#include "tools/entries/report.h"
#include "tools/verbs/status.h"

static void file_to_json(const struct status *s, json_object *to, const struct entry *entry,
			 time_t last_used)
{
	json_add_text(to, "path", entry->path);
	json_add_text(to, "place", status_place_of(s, entry));
	json_add_number(to, "size", entry->bytes.size);
	time_to_json(to, "last_used", last_used);
	entry_to_json(to, entry);
}

static void contents_to_json(const struct status *s, json_object *document)
{
	json_object *add_ons, *left_out, *lacking;

	if (s->entry)
		file_to_json(s, json_add_object(document, "entry"), s->entry, s->last_used);
	else
		json_add_text(document, "entry", NULL);
	add_ons = json_add_array(document, "add_ons");
	left_out = json_add_array(document, "left_out");
	lacking = json_add_array(document, "not_stored");
	for_each(each, &s->survey.set.entries) {
		if ((*each)->is_add_on)
			file_to_json(s, json_add_object(add_ons, NULL), *each, s->last_used);
	}
	for_each(module, &s->survey.plan.modules) {
		if (module->state == MODULE_CONVERTED) {
			json_add_text(lacking, NULL, module->file->name);
		} else if (module->state == MODULE_LEFT_OUT) {
			json_object *object = json_add_object(left_out, NULL);

			json_add_text(object, "module", module->file->name);
			json_add_text(object, "reason", module->why);
		}
	}
}

static void functions_to_json(const struct status *s, json_object *to)
{
	json_object *files;

	if (status_knows_functions(s))
		json_add_flag(to, "saved", s->functions_status == 0);
	else
		json_add_text(to, "saved", NULL);
	json_add_text(to, "reason", s->functions_status ? s->no_functions.text : NULL);
	json_add_number(to, "hits", s->counts.starts[OUTCOME_LIST_HIT]);
	json_add_number(to, "misses", s->counts.starts[OUTCOME_LIST_MISS]);
	files = json_add_array(to, "pieces");
	for_each(item, &s->catalog.items) {
		json_object *object;

		if (!status_has_sources_pieces(s, item))
			continue;
		object = json_add_object(files, NULL);
		json_add_text(object, "path", item->path);
		json_add_text(object, "place", place_name(item->store->place));
		json_add_text(object, "problem", item->problem);
		json_add_number(object, "size", item->file.st.st_size);
		json_add_number(object, "count", item->piece_count);
	}
}

static void stores_to_json(const struct status *s, json_object *document)
{
	json_object *part = json_add_object(document, "store"), *list;

	json_add_text(part, "path", s->writable ? s->writable->path : NULL);
	json_add_text(part, "reason", s->writable ? NULL : s->not_writable.text);
	list = json_add_array(document, "stores");
	for (size_t i = 0; i < s->stores.count; i++) {
		const struct store *store = &s->stores.list[i];

		part = json_add_object(list, NULL);
		json_add_text(part, "path", store->path);
		json_add_text(part, "place", place_name(store->place));
		json_add_number(part, "size", status_size_of(s, store));
		if (store->place == PLACE_PACKAGED)
			json_add_text(part, "max_size", NULL);
		else
			json_add_number(part, "max_size", s->context.settings.max_size);
	}
}

/* Returns the object that is to get the value. */
static json_object *add_setting(json_object *to, const char *name,
				const struct setting_origin *origin)
{
	json_object *object = json_add_object(to, name);

	json_add_text(object, "from", origin->name ?: "default");
	if (origin->line)
		json_add_number(object, "line", origin->line);
	return object;
}

static void settings_to_json(const struct status *s, json_object *to)
{
	const struct settings *settings = &s->context.settings;
	const struct setting_origin *origins = settings->origins;

	json_add_flag(add_setting(to, "cache", &origins[SETTING_CACHE]), "value",
		      !settings->off_by);
	json_add_number(add_setting(to, "max_size", &origins[SETTING_MAX_SIZE]), "value",
			settings->max_size);
	json_add_flag(add_setting(to, "hook_modules", &origins[SETTING_HOOK_MODULES]), "value",
		      settings->hook_modules);
	json_add_text(add_setting(to, "store", &s->store_origin), "value", s->stores.list[0].path);
}

void status_print_json(const struct status *s)
{
	const struct vmlinux *vmlinux = &s->source.vmlinux;
	json_object *document = json_start(), *part;

	json_add_flag(document, "hit", s->hit);
	json_add_text(document, "reason", s->hit ? NULL : s->miss.text);
	json_add_flag(document, "always_converts", status_always_converts(s));
	json_add_text(document, "source", vmlinux->path);
	json_add_text(document, "release", *vmlinux->release ? vmlinux->release : NULL);
	json_add_flag(document, "running", s->running);
	if (vmlinux->loaded)
		key_to_json(document, &vmlinux->key);
	contents_to_json(s, document);

	part = json_add_array(document, "other_entries");
	for_each(item, &s->catalog.items) {
		if (status_is_other_entry(s, item))
			file_to_json(s, json_add_object(part, NULL), item->entry,
				     item->last_use.time);
	}
	part = json_add_array(document, "bad_files");
	for_each(item, &s->catalog.items) {
		if (status_is_bad_file(item)) {
			json_object *object = json_add_object(part, NULL);

			json_add_text(object, "path", item->path);
			json_add_text(object, "problem", item->problem);
		}
	}
	functions_to_json(s, json_add_object(document, "traceable_functions"));
	stores_to_json(s, document);
	settings_to_json(s, json_add_object(document, "settings"));
	part = json_add_object(document, "starts");
	json_add_number(part, "hits", s->counts.starts[OUTCOME_HIT]);
	json_add_number(part, "misses", s->counts.starts[OUTCOME_MISS]);
	json_add_number(part, "stood_aside", s->counts.starts[OUTCOME_BYPASSED]);
	json_add_text(part, "last_reason", *s->counts.last_reason ? s->counts.last_reason : NULL);
	time_to_json(part, "last_reason_time", s->counts.last_reason_time);
	time_to_json(part, "since", s->counts.since);
	json_add_text(part, "not_counted", s->is_counting ? NULL : s->not_counting.text);
	start_to_json(document, &s->trial, &s->front, &s->cause);
	json_finish(document, true);
}
