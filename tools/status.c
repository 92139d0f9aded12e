// SPDX-License-Identifier: MIT
/* status. */
#include "cache/base/quantity.h"
#include "tools/catalog.h"
#include "tools/output.h"
#include "tools/target.h"
#include "tools/trial.h"
#include "tools/verbs.h"

struct status {
	struct target target;
	struct error miss;
	const struct entry
		*entry; /* the one that covers the source, or else one that nearly does */
	const char *place;
	bool hit, running;
	const struct store *writable;
	struct error not_writable;
	struct trial trial;
};

static const char *place_of(const struct stores *stores, const char *path)
{
	for (size_t i = 0; i < stores->count; i++) {
		size_t length = strlen(stores->list[i].path);

		if (strncmp(path, stores->list[i].path, length) == 0 &&
		    !strchr(path + length + 1, '/'))
			return place_name(stores->list[i].place);
	}
	return NULL;
}

static void find_out(const struct options *options, struct status *s)
{
	cleanup(catalog_free) struct catalog catalog = { 0 };

	if (target_cover(options, COVER_CHECK, &default_log, &s->target, &s->miss) == 0)
		s->miss = s->target.coverage.why_not;
	s->hit = s->target.coverage.entry;
	s->entry = s->target.coverage.entry ?: s->target.types.base;
	s->place = s->entry ? place_of(&s->target.stores, s->entry->path) : NULL;
	s->running =
		s->target.source.loaded &&
		(s->target.source.running || catalog_is_running(&catalog, &s->target.source.key));
	s->writable = stores_find_writable(&s->target.stores, &s->not_writable);
	trial_run(&s->trial);
}

static void print_dtrace(const struct trial *trial)
{
	if (!trial->dtrace)
		print_line("dtrace:     %s", trial->why_not.text);
	else if (!trial->takes_cache)
		print_line("dtrace:     %s does not take the cache: %s", trial->dtrace,
			   trial->why_not.text);
	else if (trial->linked)
		print_line("dtrace:     %s takes the cache, through the link on PATH",
			   trial->dtrace);
	else
		print_line("dtrace:     %s takes the cache only under 'dtrace-cache exec', "
			   "until " DTCACHE_LIBEXECDIR "/bin is first on PATH",
			   trial->dtrace);
}

static void print_text(const struct status *s)
{
	const struct skipped_module *skipped =
		blob_items(&s->target.coverage.skipped, struct skipped_module);
	const struct source *source = &s->target.source;
	const char *release = *source->release || !s->entry ? source->release : s->entry->release;
	char size[QUANTITY_TEXT_SIZE];

	print_line("next start: %s%s", s->hit ? "hit" : "miss: ", s->hit ? "" : s->miss.text);
	if (source->loaded)
		print_line("kernel:     %s, %s, from %s", *release ? release : "unknown release",
			   s->running ? "running" : "not running", source->vmlinux_path);
	if (s->entry)
		print_line("entry:      %s (%s store, %u %s, %s)", s->entry->path, s->place,
			   entry_module_count(s->entry),
			   plural(entry_module_count(s->entry), "module", "modules"),
			   quantity_format_size(size, s->entry->bytes.size));
	for (size_t i = 0; i < blob_count(&s->target.coverage.skipped, *skipped); i++)
		print_line("left out:   %s", skipped[i].why);
	print_line("writes to:  %s%s", s->writable ? s->writable->path : "memory only: ",
		   s->writable ? "" : s->not_writable.text);
	print_dtrace(&s->trial);
}

static void print_json(const struct status *s)
{
	const struct skipped_module *skipped =
		blob_items(&s->target.coverage.skipped, struct skipped_module);
	const struct source *source = &s->target.source;
	json_object *document = json_start(), *part;

	json_add_flag(document, "hit", s->hit);
	json_add_text(document, "reason", s->hit ? NULL : s->miss.text);
	json_add_text(document, "source", source->vmlinux_path);
	json_add_text(document, "release", *source->release ? source->release : NULL);
	json_add_flag(document, "running", s->running);
	if (source->loaded)
		key_to_json(document, &source->key);
	if (s->entry) {
		part = json_add_object(document, "entry");
		json_add_text(part, "path", s->entry->path);
		json_add_text(part, "place", s->place);
		json_add_number(part, "size", s->entry->bytes.size);
		entry_to_json(part, s->entry);
	} else {
		json_add_text(document, "entry", NULL);
	}
	part = json_add_array(document, "left_out");
	for (size_t i = 0; i < blob_count(&s->target.coverage.skipped, *skipped); i++) {
		json_object *module = json_add_object(part, NULL);

		json_add_text(module, "module", skipped[i].name);
		json_add_text(module, "reason", skipped[i].why);
	}
	part = json_add_object(document, "store");
	json_add_text(part, "path", s->writable ? s->writable->path : NULL);
	json_add_text(part, "reason", s->writable ? NULL : s->not_writable.text);
	part = json_add_object(document, "dtrace");
	json_add_text(part, "path", s->trial.dtrace);
	json_add_flag(part, "linked", s->trial.linked);
	json_add_flag(part, "takes_cache", s->trial.takes_cache);
	json_add_text(part, "reason", s->trial.takes_cache ? NULL : s->trial.why_not.text);
	json_finish(document, true);
}

int verb_status(const struct options *options)
{
	struct status s = { 0 };

	find_out(options, &s);
	if (options->given & OPTION(JSON))
		print_json(&s);
	else
		print_text(&s);
	free(s.trial.dtrace);
	target_free(&s.target);
	return s.hit ? EXIT_SUCCESS : EXIT_FAILURE;
}
