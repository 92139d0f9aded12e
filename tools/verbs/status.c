// SPDX-License-Identifier: MIT
/* status. */
#include <inttypes.h>

#include "cache/base/quantity.h"
#include "cache/upkeep/catalog.h"
#include "cache/upkeep/counts.h"
#include "cache/upkeep/notebook.h"
#include "tools/cli/output.h"
#include "tools/enable/start.h"
#include "tools/entries/make_entry.h"
#include "tools/entries/report.h"
#include "tools/kernel/package/running_list.h"
#include "tools/kernel/target.h"
#include "tools/verbs/verbs.h"

struct status {
	struct context context;
	struct source source;
	struct build survey;
	struct error miss;
	const struct entry *entry; /* that covers the source; or else that a start maps */
	bool hit, running;
	bool is_named; /* the options name a source, which need not be that of the next start */
	bool opened_list;
	int functions_status; /* 0 if stored pieces make the list of traceable functions */
	struct error no_functions;
	const struct store *writable;
	struct error not_writable;
	struct catalog catalog;
	struct counts counts;
	time_t last_used; /* of the source's types */
	bool is_counting;
	struct error not_counting;
	struct front front;
	struct trial trial;
};

static int check_functions(struct status *s)
{
	cleanup(running_list_close) struct functions_request request;
	int ret = running_list_open(&request, &s->context, &s->no_functions);

	if (ret)
		return ret;
	s->opened_list = true;
	return functions_check_stored(&request, &s->no_functions);
}

/* Root's trace may find what this user cannot. */
static bool knows_functions(const struct status *s)
{
	return s->functions_status == 0 || geteuid() == 0;
}

/* Of a front that was taken out, it finds the reason too, if `enable` would still refuse. */
static void survey_front(struct front *front)
{
	cleanup(placement_free) struct placement place = { 0 };
	struct error refusal;

	if (front_open(front, "/", &refusal) || front_survey(front))
		return;
	if (front->state == FRONT_UNFIT && front->is_ours && !front->is_in_cache &&
	    !front->is_unsuitable && geteuid() == 0 && placement_find(front, &place, &refusal))
		front->why = refusal;
}

static void find_out(const struct options *options, struct status *s)
{
	const struct vmlinux *vmlinux = &s->source.vmlinux;
	int ret = target_open_context(options, &s->context, &s->miss);

	s->is_named = options->given & SOURCE_CHOICES & ~OPTION(RUNNING);
	s->context.log = default_log;
	if (!ret)
		ret = target_open_source(options, &s->source, &s->miss);
	if (!ret)
		ret = build_run(&s->survey, &s->context, &s->source,
				&(struct build_request){ .mode = BUILD_SURVEY }, &s->miss);
	s->entry = s->survey.entry ?: s->survey.set.base;
	if (!ret && !s->entry)
		s->miss = s->survey.why_not;
	s->hit = !ret && s->entry && entry_check_all(s->entry, &s->miss) == 0;
	s->running = vmlinux->loaded &&
		     (vmlinux->running || catalog_is_running(&s->catalog, &vmlinux->key));
	s->functions_status = check_functions(s);
	s->writable = stores_find_writable(&s->context.stores, &s->not_writable);
	counts_read(&s->context.stores, &s->counts);
	s->last_used = last_use_find(&s->context.stores, &vmlinux->key).time;
	s->is_counting = notebook_check_writable(&s->not_counting) == 0;
	/* What is wrong with a store is told as the reason for a miss, or for not writing. */
	for (size_t i = 0; i < s->context.stores.count; i++)
		catalog_add_store(&s->catalog, &s->context.stores, &s->context.stores.list[i],
				  IGNORED);
	for_each(item, &s->catalog.items)
		item_check_contents(item);
	survey_front(&s->front);
	trial_run_plain(&s->trial);
	trial_explain(&s->trial, s->context.settings.off_by);
}

static const char *place_of(const struct status *s, const struct entry *entry)
{
	return place_name(stores_find_owner(&s->context.stores, entry->path)->place);
}

static void print_file(const struct status *s, const char *label, const struct entry *entry)
{
	uint32_t count = entry_module_count(entry);
	char size[QUANTITY_TEXT_SIZE];

	print_line("%-11s %s (%s store, %u %s, %s)", label, entry->path, place_of(s, entry), count,
		   plural(count, "module", "modules"),
		   quantity_format_size(size, entry->bytes.size));
}

static bool is_other_entry(const struct status *s, const struct item *item)
{
	return item->entry && !item->entry->is_add_on &&
	       !(s->entry && key_equal(&item->name.key, &s->entry->key));
}

static bool has_sources_pieces(const struct status *s, const struct item *item)
{
	return item_is_pieces(item) && key_matches(&item->name.key, &s->source.vmlinux.key);
}

static bool is_bad_file(const struct item *item)
{
	return item->problem && (item->state == ITEM_DAMAGED || item->state == ITEM_UNREADABLE);
}

static void print_pieces(const struct item *item)
{
	char size[QUANTITY_TEXT_SIZE];

	if (item->problem)
		print_line("pieces:     %s", item->problem);
	else
		print_line("pieces:     %s (%s store, %zu %s, %s)", item->path,
			   place_name(item->store->place), item->piece_count,
			   plural(item->piece_count, "piece", "pieces"),
			   quantity_format_size(size, item->file.st.st_size));
}

static void print_functions(const struct status *s)
{
	const bool reaches_dtrace = s->trial.is_covered && s->trial.compiled;

	for_each(item, &s->catalog.items) {
		if (has_sources_pieces(s, item))
			print_pieces(item);
	}
	if (s->is_named && !s->running && s->source.vmlinux.key.build_id.size)
		return;
	if (!knows_functions(s))
		print_line("functions:  only root can tell whether the list of traceable functions "
			   "is saved");
	else if (!s->opened_list)
		print_line(
			"functions:  the kernel's list of traceable functions cannot be opened: %s",
			s->no_functions.text);
	else if (s->functions_status == 0)
		print_line("functions:  the list of traceable functions is saved, %s",
			   reaches_dtrace ? "for the next fbt trace" :
					    "but a plain start will not get it");
	else
		print_line("functions:  the list of traceable functions is not saved: %s",
			   s->no_functions.text);
}

static void print_counts(const struct status *s)
{
	const uint64_t *starts = s->counts.starts;
	char time[TIME_TEXT_SIZE];

	if (s->counts.since)
		print_line("starts:     %" PRIu64 " %s, %" PRIu64 " %s, stood aside %" PRIu64
			   " %s, since %s",
			   starts[OUTCOME_HIT], plural(starts[OUTCOME_HIT], "hit", "hits"),
			   starts[OUTCOME_MISS], plural(starts[OUTCOME_MISS], "miss", "misses"),
			   starts[OUTCOME_STOOD_ASIDE],
			   plural(starts[OUTCOME_STOOD_ASIDE], "time", "times"),
			   time_format(time, s->counts.since));
	else if (!s->is_counting)
		print_line("starts:     not counted: %s", s->not_counting.text);
	else if (s->context.stores.count)
		print_line("starts:     none counted since the boot, or since 'prune --all'");
	if (*s->counts.last_reason)
		print_line("last aside: %s: %s", time_format(time, s->counts.last_reason_time),
			   s->counts.last_reason);
}

static void print_text(const struct status *s)
{
	const struct vmlinux *vmlinux = &s->source.vmlinux;
	const char *release = *vmlinux->release || !s->entry ? vmlinux->release : s->entry->release;
	size_t lacking = plan_count(&s->survey.plan, MODULE_CONVERTED);
	const char *hit_label = "next start:";
	char time[TIME_TEXT_SIZE];

	if (!s->is_named && start_judge(&s->trial) != START_ON_CACHE) {
		start_print(&s->trial, &s->front, "next start:");
		hit_label = "store:";
	}
	print_line("%-11s %s%s", hit_label, s->hit ? "hit" : "miss: ", s->hit ? "" : s->miss.text);
	if (vmlinux->loaded)
		print_line("kernel:     %s, %s, from %s", *release ? release : "unknown release",
			   s->running ? "running" : "not running", vmlinux->path);
	if (s->entry)
		print_file(s, "entry:", s->entry);
	for_each(each, &s->survey.set.entries) {
		if ((*each)->is_add_on)
			print_file(s, "add-on:", *each);
	}
	if (s->entry)
		print_line("last used:  %s", time_format(time, s->last_used));
	for_each(module, &s->survey.plan.modules) {
		if (module->state == MODULE_LEFT_OUT)
			print_line("left out:   %s", module->why);
	}
	for_each(module, &s->survey.plan.modules) {
		if (module->state != MODULE_CONVERTED)
			continue;
		print_line("not stored: %zu %s, such as %s; the first script that needs one "
			   "converts them",
			   lacking, plural(lacking, "module", "modules"), module->file->name);
		break;
	}
	for_each(item, &s->catalog.items) {
		if (is_other_entry(s, item))
			print_line("also has:   %s, last used: %s",
				   *item->entry->release ? item->entry->release : item->path,
				   time_format(time, item->last_use.time));
	}
	for_each(item, &s->catalog.items) {
		if (is_bad_file(item) && !has_sources_pieces(s, item))
			print_line("bad file:   %s", item->problem);
	}
	print_functions(s);
	print_line("writes to:  %s%s", s->writable ? s->writable->path : "memory only: ",
		   s->writable ? "" : s->not_writable.text);
	print_counts(s);
	if (s->is_named && start_judge(&s->trial) == START_FAILS)
		start_print(&s->trial, &s->front, "a start:");
	start_print_coverage(&s->trial, &s->front);
}

static void file_to_json(const struct status *s, json_object *to, const struct entry *entry,
			 time_t last_used)
{
	json_add_text(to, "path", entry->path);
	json_add_text(to, "place", place_of(s, entry));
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

	if (knows_functions(s))
		json_add_flag(to, "saved", s->functions_status == 0);
	else
		json_add_text(to, "saved", NULL);
	json_add_text(to, "reason", s->functions_status ? s->no_functions.text : NULL);
	files = json_add_array(to, "pieces");
	for_each(item, &s->catalog.items) {
		json_object *object;

		if (!has_sources_pieces(s, item))
			continue;
		object = json_add_object(files, NULL);
		json_add_text(object, "path", item->path);
		json_add_text(object, "place", place_name(item->store->place));
		json_add_text(object, "problem", item->problem);
		json_add_number(object, "size", item->file.st.st_size);
		json_add_number(object, "count", item->piece_count);
	}
}

static void print_json(const struct status *s)
{
	const struct vmlinux *vmlinux = &s->source.vmlinux;
	json_object *document = json_start(), *part;

	json_add_flag(document, "hit", s->hit);
	json_add_text(document, "reason", s->hit ? NULL : s->miss.text);
	json_add_text(document, "source", vmlinux->path);
	json_add_text(document, "release", *vmlinux->release ? vmlinux->release : NULL);
	json_add_flag(document, "running", s->running);
	if (vmlinux->loaded)
		key_to_json(document, &vmlinux->key);
	contents_to_json(s, document);

	part = json_add_array(document, "other_entries");
	for_each(item, &s->catalog.items) {
		if (is_other_entry(s, item))
			file_to_json(s, json_add_object(part, NULL), item->entry,
				     item->last_use.time);
	}
	part = json_add_array(document, "bad_files");
	for_each(item, &s->catalog.items) {
		if (is_bad_file(item)) {
			json_object *object = json_add_object(part, NULL);

			json_add_text(object, "path", item->path);
			json_add_text(object, "problem", item->problem);
		}
	}
	functions_to_json(s, json_add_object(document, "traceable_functions"));
	part = json_add_object(document, "store");
	json_add_text(part, "path", s->writable ? s->writable->path : NULL);
	json_add_text(part, "reason", s->writable ? NULL : s->not_writable.text);
	part = json_add_object(document, "starts");
	json_add_number(part, "hits", s->counts.starts[OUTCOME_HIT]);
	json_add_number(part, "misses", s->counts.starts[OUTCOME_MISS]);
	json_add_number(part, "stood_aside", s->counts.starts[OUTCOME_STOOD_ASIDE]);
	json_add_text(part, "last_reason", *s->counts.last_reason ? s->counts.last_reason : NULL);
	time_to_json(part, "last_reason_time", s->counts.last_reason_time);
	time_to_json(part, "since", s->counts.since);
	json_add_text(part, "not_counted", s->is_counting ? NULL : s->not_counting.text);
	start_to_json(document, &s->trial, &s->front);
	json_finish(document, true);
}

int verb_status(const struct options *options)
{
	struct status s = { 0 };
	bool is_well;

	find_out(options, &s);
	if (options->given & OPTION(JSON))
		print_json(&s);
	else
		print_text(&s);
	if (options->given & OPTION(STRICT_START))
		is_well = start_judge(&s.trial) == START_ON_CACHE;
	else
		is_well = s.hit && (s.is_named || start_judge(&s.trial) != START_FAILS);
	free(s.trial.dtrace);
	front_free(&s.front);
	catalog_free(&s.catalog);
	build_free(&s.survey);
	source_free(&s.source);
	context_free(&s.context);
	return is_well ? EXIT_SUCCESS : EXIT_FAILURE;
}
