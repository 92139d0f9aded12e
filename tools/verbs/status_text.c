// SPDX-License-Identifier: MIT
/* status, as text. */
#include <inttypes.h>

#include "cache/base/quantity.h"
#include "tools/cli/output.h"
#include "tools/entries/report.h"
#include "tools/verbs/status.h"

static void print_file(const struct status *s, const char *label, const struct entry *entry)
{
	uint32_t count = entry_module_count(entry);
	char size[QUANTITY_TEXT_SIZE];

	print_line("%-11s %s (%s store, %u %s, %s)", label, entry->path, status_place_of(s, entry),
		   count, plural(count, "module", "modules"),
		   quantity_format_size(size, entry->bytes.size));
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
		if (status_has_sources_pieces(s, item))
			print_pieces(item);
	}
	if (s->is_named && !s->running && s->source.vmlinux.key.build_id.size)
		return;
	if (!status_knows_functions(s))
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

static void print_stores(const struct status *s)
{
	char size[QUANTITY_TEXT_SIZE], cap[QUANTITY_TEXT_SIZE];

	if (s->writable)
		print_line("writes to:  %s", s->writable->path);
	else
		print_line("writes to:  no store: %s", s->not_writable.text);
	quantity_format_size(cap, s->context.settings.max_size);
	for (size_t i = 0; i < s->stores.count; i++) {
		const struct store *store = &s->stores.list[i];
		const uint64_t bytes = status_size_of(s, store);

		quantity_format_size(size, bytes);
		if (store->place == PLACE_PACKAGED && bytes)
			print_line("size:       %s in %s, which has no cap", size, store->path);
		else if (store->place != PLACE_PACKAGED &&
			 (bytes || i == 0 || store == s->writable))
			print_line("size:       %s of %s in %s", size, cap, store->path);
	}
}

static void print_setting(const char *name, const char *value, const struct setting_origin *origin)
{
	if (!origin->name)
		print_line("setting:    %s = %s, by default", name, value);
	else if (origin->line)
		print_line("setting:    %s = %s, from %s:%u", name, value, origin->name,
			   origin->line);
	else
		print_line("setting:    %s = %s, from %s", name, value, origin->name);
}

static void print_settings(const struct status *s)
{
	const struct settings *settings = &s->context.settings;
	char size[QUANTITY_TEXT_SIZE];

	print_setting("cache", settings->off_by ? "off" : "on", &settings->origins[SETTING_CACHE]);
	print_setting("max_size", quantity_format_size(size, settings->max_size),
		      &settings->origins[SETTING_MAX_SIZE]);
	print_setting("hook_modules", settings->hook_modules ? "yes" : "no",
		      &settings->origins[SETTING_HOOK_MODULES]);
	if (s->store_origin.name)
		print_setting("store", s->stores.list[0].path, &s->store_origin);
}

static void print_counts(const struct status *s)
{
	const uint64_t *starts = s->counts.starts;
	const uint64_t served = starts[OUTCOME_LIST_HIT], read = served + starts[OUTCOME_LIST_MISS];
	char time[TIME_TEXT_SIZE];

	if (s->counts.since)
		print_line("starts:     %" PRIu64 " %s, %" PRIu64 " %s, %" PRIu64
			   " bypassed, since %s",
			   starts[OUTCOME_HIT], plural(starts[OUTCOME_HIT], "hit", "hits"),
			   starts[OUTCOME_MISS], plural(starts[OUTCOME_MISS], "miss", "misses"),
			   starts[OUTCOME_BYPASSED], time_format(time, s->counts.since));
	else if (!s->is_counting)
		print_line("starts:     not counted: %s", s->not_counting.text);
	else
		print_line("starts:     none counted since the boot, or since 'prune --all'");
	if (s->counts.since && !read)
		print_line("served:     no start has needed the list of functions");
	else if (read)
		print_line("served:     the list of functions, %" PRIu64 " of the %" PRIu64
			   " %s that DTrace needed it",
			   served, read, plural(read, "time", "times"));
	if (*s->counts.last_reason)
		print_line("bypassed:   last at %s: %s",
			   time_format(time, s->counts.last_reason_time), s->counts.last_reason);
}

static void print_verdict(const struct status *s)
{
	const enum start start = start_judge(&s->trial);
	const char *label = "next start:";

	if (!s->is_named && start != START_ON_CACHE) {
		start_print(&s->trial, &s->front, &s->cause, label);
		label = "store:";
	}
	if (s->hit)
		print_line("%-11s hit", label);
	else if (s->is_named || !trial_has_own_types(&s->trial))
		print_line("%-11s miss: %s", label, s->miss.text);
	if (status_always_converts(s))
		print_line("warning:    every start must convert the types, since nothing can be "
			   "stored");
}

void status_print_text(const struct status *s)
{
	const struct vmlinux *vmlinux = &s->source.vmlinux;
	const char *release = *vmlinux->release || !s->entry ? vmlinux->release : s->entry->release;
	size_t lacking = plan_count(&s->survey.plan, MODULE_CONVERTED);
	char time[TIME_TEXT_SIZE];

	print_verdict(s);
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
		if (status_is_other_entry(s, item))
			print_line("also has:   %s (%s store), last used: %s",
				   *item->entry->release ? item->entry->release : item->path,
				   place_name(item->store->place),
				   time_format(time, item->last_use.time));
	}
	for_each(item, &s->catalog.items) {
		if (status_is_bad_file(item) && !status_has_sources_pieces(s, item))
			print_line("bad file:   %s", item->problem);
	}
	print_functions(s);
	print_stores(s);
	print_settings(s);
	print_counts(s);
	if (s->is_named && start_judge(&s->trial) == START_FAILS)
		start_print(&s->trial, &s->front, &s->cause, "a start:");
	start_print_coverage(&s->trial, &s->front);
}
