// SPDX-License-Identifier: MIT
/* status: what it finds out, and its verdict. */
#include "tools/verbs/status.h"

#include "cache/upkeep/notebook.h"
#include "tools/cli/output.h"
#include "tools/entries/room.h"
#include "tools/kernel/package/running_list.h"
#include "tools/kernel/target.h"
#include "tools/verbs/verbs.h"

bool status_knows_functions(const struct status *s)
{
	return s->functions_status == 0 || geteuid() == 0;
}

bool status_always_converts(const struct status *s)
{
	return start_judge(&s->trial) == START_ON_CACHE && s->source.vmlinux.loaded && !s->entry &&
	       !s->writable;
}

uint64_t status_size_of(const struct status *s, const struct store *store)
{
	uint64_t size = 0;

	for_each(item, &s->catalog.items)
		size += item->store == store ? item->file.st.st_size : 0;
	return size;
}

const char *status_place_of(const struct status *s, const struct entry *entry)
{
	return place_name(stores_find_owner(&s->stores, entry->path)->place);
}

bool status_is_other_entry(const struct status *s, const struct item *item)
{
	const bool is_sources = key_equal(&item->name.key, &s->source.vmlinux.key);

	return item->entry && !item->entry->is_add_on &&
	       !(is_sources && (s->entry || s->context.settings.off_by));
}

bool status_has_sources_pieces(const struct status *s, const struct item *item)
{
	return item_is_pieces(item) && key_matches(&item->name.key, &s->source.vmlinux.key);
}

bool status_is_bad_file(const struct item *item)
{
	return item->problem && (item->state == ITEM_DAMAGED || item->state == ITEM_UNREADABLE);
}

static int check_functions(struct status *s)
{
	cleanup(running_list_close) struct functions_request request;
	int ret = running_list_open(&request, &s->context, &s->no_functions);

	if (ret)
		return ret;
	s->opened_list = true;
	return functions_check_stored(&request, &s->no_functions);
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

static void survey_source(const struct options *options, struct status *s)
{
	const struct vmlinux *vmlinux = &s->source.vmlinux;
	int ret = target_open_source(options, &s->source, &s->miss);

	s->is_named = options->given & SOURCE_CHOICES & ~OPTION(RUNNING);
	if (!ret)
		ret = build_run(&s->survey, &s->context, &s->source,
				&(struct build_request){ .mode = BUILD_SURVEY }, &s->miss);
	s->entry = s->survey.entry ?: s->survey.set.base;
	if (!ret && !s->entry)
		s->miss = s->survey.why_not;
	s->hit = !ret && s->entry && entry_check_all(s->entry, &s->miss) == 0;
	s->running = vmlinux->loaded &&
		     (vmlinux->running || catalog_is_running(&s->catalog, &vmlinux->key));
	s->last_used = last_use_find(&s->stores, &vmlinux->key).time;
	s->functions_status = check_functions(s);
}

static void survey_stores(const struct options *options, struct status *s)
{
	const char *variable = secure_getenv("DTRACE_CACHE_DIR");

	if (options->cache_dir)
		s->store_origin.name = "--cache-dir";
	else if (variable && *variable)
		s->store_origin.name = "DTRACE_CACHE_DIR";
	counts_read(&s->stores, &s->counts);
	s->is_counting = notebook_check_writable(&s->not_counting) == 0;
	/* What is wrong with a store is told as the reason for a miss, or for not writing. */
	for (size_t i = 0; i < s->stores.count; i++)
		catalog_add_store(&s->catalog, &s->stores, &s->stores.list[i], IGNORED);
	for_each(item, &s->catalog.items)
		item_check_contents(item);
}

/* A full disk lets a store be opened for writing, and still takes no entry. */
static const struct store *find_writable(struct status *s)
{
	const struct store *store = stores_find_writable(&s->stores, &s->not_writable);
	uint64_t leftovers = 0;
	int ret;

	if (s->context.settings.off_by) {
		error_set(&s->not_writable, "%s turns the cache off", s->context.settings.off_by);
		return NULL;
	}
	if (!store)
		return NULL;
	for_each(item, &s->catalog.items) {
		if (item->store == store && item->state == ITEM_LEFTOVER)
			leftovers += item->file.st.st_size;
	}
	if (!s->entry && s->running && !trial_has_own_types(&s->trial))
		ret = room_check_entry(&s->context, store, &s->source, leftovers, &s->not_writable);
	else
		ret = room_check_not_full(store, leftovers, &s->not_writable);
	return ret ? NULL : store;
}

static int find_out(const struct options *options, struct status *s, struct error *err)
{
	int ret = target_open_context(options, &s->context, err);

	if (!ret)
		ret = stores_init(&s->stores, options->cache_dir, err);
	if (ret)
		return ret;
	s->context.log = default_log;
	survey_source(options, s);
	survey_stores(options, s);
	survey_front(&s->front);
	trial_run_plain(&s->trial);
	trial_explain(&s->trial, s->context.settings.off_by);
	start_find_cause(&s->trial, s->is_named || s->source.vmlinux.loaded ? NULL : s->miss.text,
			 &s->cause);
	s->writable = find_writable(s);
	return 0;
}

/* True if starts gain from the cache, at the latest from the second on. */
static bool is_gaining(const struct status *s)
{
	const enum start start = start_judge(&s->trial);

	if (start == START_FUNCTIONS_ONLY)
		return s->functions_status == 0 || (s->opened_list && s->writable);
	return start == START_ON_CACHE && (s->hit || s->writable);
}

static bool has_types(const struct status *s)
{
	if (s->is_named)
		return s->hit;
	return (s->hit || trial_has_own_types(&s->trial)) && start_judge(&s->trial) != START_FAILS;
}

static void status_free(struct status *s)
{
	free(s->trial.dtrace);
	front_free(&s->front);
	catalog_free(&s->catalog);
	build_free(&s->survey);
	source_free(&s->source);
	stores_free(&s->stores);
	context_free(&s->context);
}

int verb_status(const struct options *options)
{
	cleanup(status_free) struct status s = { 0 };
	struct error err;

	if (options->given & OPTION(MEASURE))
		return status_measure(options);
	if (find_out(options, &s, &err))
		return complain("%s", err.text);
	if (options->given & OPTION(JSON))
		status_print_json(&s);
	else
		status_print_text(&s);
	if (options->given & OPTION(STRICT_START))
		return is_gaining(&s) ? EXIT_SUCCESS : EXIT_FAILURE;
	return has_types(&s) ? EXIT_SUCCESS : EXIT_FAILURE;
}
