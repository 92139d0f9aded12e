// SPDX-License-Identifier: MIT
/* verify. */
#include "tools/entries/verify_entry.h"

#include <inttypes.h>

#include "cache/base/file.h"
#include "cache/update/locate.h"
#include "tools/cli/json.h"
#include "tools/cli/output.h"
#include "tools/cli/stores.h"
#include "tools/entries/verify_pieces.h"
#include "tools/kernel/image/inventory.h"
#include "tools/kernel/target.h"
#include "tools/verbs/verbs.h"

#define MAX_SHOWN 100
#define MAX_NAMED 5

struct run {
	const struct options *options;
	struct context context;
	json_object *entries, *pieces;
	size_t checked;	 /* entries and add-ons */
	size_t compared; /* files of which something was compared with the source */

	struct source *source; /* or NULL */
	struct entry_set set;  /* the files of that kernel */
	bool only_add_ons;     /* are named, so they must have each module that their entry lacks */
	struct piece_verifier piece_verifier;
	json_object *differences, *missing; /* of the entry at hand */
};

static void show_difference(void *arg, const char *module, const char *difference)
{
	struct run *run = arg;
	auto_free char *text = xasprintf("%s: %s", module, difference);

	if (json_object_array_length(run->differences) == MAX_SHOWN)
		return;
	json_add_text(run->differences, NULL, text);
	if (!(run->options->given & OPTION(JSON)))
		print_line("%s", text);
}

static void note_missing(void *arg, const char *module)
{
	json_add_text(((struct run *)arg)->missing, NULL, module);
}

static int compare_texts(const void *left, const void *right)
{
	return strcmp(json_object_get_string(*(json_object *const *)left),
		      json_object_get_string(*(json_object *const *)right));
}

/* A store gets a module when a script first needs it, but files that are shipped must have all. */
static int judge(const struct run *run, const char *path, const struct verification *result,
		 struct error *err)
{
	const struct comparison *types = &result->comparison;

	json_object_array_sort(run->missing, compare_texts);
	if (types->differences)
		return fail(err, ERR_MISMATCH,
			    "%s: %" PRIu64 " of %" PRIu64 " named types differ from the BTF", path,
			    types->differences, types->checked);
	if (!result->missing || !*run->options->operands)
		return 0;
	error_set(err, "%s: %" PRIu64 " %s missing, or of another build:", path, result->missing,
		  plural(result->missing, "module is", "modules are"));
	for (size_t i = 0; i < result->missing && i < MAX_NAMED; i++)
		error_set(err, "%s %s", err->text,
			  json_object_get_string(json_object_array_get_idx(run->missing, i)));
	return fail(err, ERR_MISMATCH, "%s%s", err->text,
		    result->missing > MAX_NAMED ? " ...; --no-modules checks vmlinux alone" : "");
}

static void print_comparison(const char *path, const struct entry *entry,
			     const struct verification *result)
{
	const uint32_t modules = entry_module_count(entry);

	if (entry->is_add_on && !result->compared_modules) {
		print_line("%s: whole, but not compared: the source has none of these builds of "
			   "modules",
			   path);
		return;
	}
	print_line("%s: ok, and %" PRIu64 " named types agree with the BTF", path,
		   result->comparison.checked);
	if (result->compared_modules < modules)
		print_line("    not compared: %u of its %u %s, which the source lacks or has "
			   "another build of",
			   modules - result->compared_modules, modules,
			   plural(modules, "module", "modules"));
	if (result->missing && !entry->is_add_on)
		print_line("    not converted yet: %" PRIu64
			   " %s; DTrace does that when it needs one",
			   result->missing, plural(result->missing, "module", "modules"));
}

/* With a source, "ok" is null for a whole file of which nothing was compared. */
static void record(struct run *run, json_object *to, const char *problem, bool is_compared)
{
	run->compared += is_compared;
	if (!problem && run->source && !is_compared)
		json_add_text(to, "ok", NULL);
	else
		json_add_flag(to, "ok", !problem);
	json_add_text(to, "problem", problem);
}

/* Without an @entry, @problem says why. Returns an exit status. */
static int check(struct run *run, const char *path, const struct entry *entry, const char *problem)
{
	struct verification result = { .comparison = { .report = show_difference, .arg = run },
				       .report_missing = note_missing,
				       .threads = run->options->jobs,
				       .wants_all = run->only_add_ons };
	json_object *object = json_add_object(run->entries, NULL);
	struct error err;

	run->checked++;
	json_add_text(object, "path", path);
	run->differences = json_add_array(object, "first_differences");
	run->missing = json_add_array(object, "missing_modules");
	if (entry &&
	    (verify_entry(entry, &err) ||
	     (run->source && verify_against(entry, &run->set, run->source, &result, &err)) ||
	     judge(run, path, &result, &err)))
		problem = err.text;
	record(run, object, problem, result.comparison.checked || result.compared_modules);
	json_add_number(object, "checked", result.comparison.checked);
	json_add_number(object, "compared_modules", result.compared_modules);
	json_add_number(object, "differences", result.comparison.differences);

	if (run->options->given & OPTION(JSON))
		return problem ? EXIT_FAILURE : EXIT_SUCCESS;
	if (problem)
		print_line("%s", problem);
	else if (run->source)
		print_comparison(path, entry, &result);
	else
		print_line("%s: ok", path);
	return problem ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int read_and_compare(struct run *run, const char *path, struct pieces *pieces,
			    size_t *compared, struct error *err)
{
	auto_close int fd = file_open(path, err);
	int ret;

	if (fd < 0)
		return fd;
	ret = pieces_read(fd, path, NULL, pieces, err);
	if (ret || !run->source)
		return ret;
	return verify_pieces(&run->piece_verifier, pieces, path, compared, err);
}

/* @problem is what the catalogue has found, or NULL. Returns an exit status. */
static int check_pieces(struct run *run, const char *path, const char *problem)
{
	cleanup(pieces_free) struct pieces pieces = { 0 };
	json_object *object = json_add_object(run->pieces, NULL);
	size_t compared = 0;
	struct error err;

	if (!problem && read_and_compare(run, path, &pieces, &compared, &err))
		problem = err.text;
	json_add_text(object, "path", path);
	record(run, object, problem, compared);
	json_add_number(object, "checked", compared);

	if (run->options->given & OPTION(JSON))
		return problem ? EXIT_FAILURE : EXIT_SUCCESS;
	if (problem)
		print_line("%s", problem);
	else if (compared)
		print_line("%s: ok; pieces compared with the source: %zu of %zu", path, compared,
			   pieces.list.count);
	else if (run->source)
		print_line("%s: whole, but not compared: %s", path,
			   run->piece_verifier.why_none.text);
	else
		print_line("%s: ok", path);
	return problem ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* Files that are named are read with one another. The stores only lend add-ons an entry. */
static void gather_named(struct run *run)
{
	for (int add_ons = 0; add_ons < 2; add_ons++) {
		run->only_add_ons = add_ons && !run->set.base;
		if (run->only_add_ons)
			locate_base(&run->set, &run->context, IGNORED);
		for (char **path = run->options->operands; *path; path++) {
			cleanup(entry_unref) struct entry *entry = NULL;

			if (entry_open(*path, &entry, IGNORED) == 0 &&
			    entry->is_add_on == add_ons && key_equal(&entry->key, &run->set.key))
				entry_set_add(&run->set, &entry, IGNORED);
		}
	}
}

static int check_named(struct run *run)
{
	int status = EXIT_SUCCESS;

	if (run->source)
		gather_named(run);
	for (char **path = run->options->operands; *path; path++) {
		cleanup(entry_unref) struct entry *entry = NULL;
		struct error err;

		if (pieces_are_at(*path))
			status |= check_pieces(run, *path, NULL);
		else if (entry_open(*path, &entry, &err))
			status |= check(run, *path, NULL, err.text);
		else
			status |= check(run, *path, entry, NULL);
	}
	if (!status && run->source && !run->compared)
		return complain("nothing in these files could be compared with %s",
				run->source->vmlinux.path);
	return status;
}

static int check_private(struct item *item)
{
	item_check_contents(item);
	return item->has_bad_block ? complain("%s", item->problem) : EXIT_SUCCESS;
}

static int check_stores(const struct options *options, struct run *run)
{
	cleanup(catalog_free) struct catalog catalog = { 0 };
	int status = read_catalog(&catalog, &run->context.stores);

	if (run->source)
		locate_all(&run->set, &run->context, &silent_log);
	run->checked = 0;
	for_each(item, &catalog.items) {
		if (run->source && !key_matches(&item->name.key, &run->set.key))
			continue;
		if (!item_is_archive(item) && !item_is_pieces(item))
			status |= check_private(item);
		else if (item->state == ITEM_LATER)
			complain("%s, and is not checked", item->problem);
		else if (item_is_pieces(item))
			status |= check_pieces(run, item->path, item->problem);
		else
			status |= check(run, item->path, item->entry, item->problem);
	}
	if (!run->checked && run->source && target_has_own_types(options))
		complain("%s needs no entry, since it has its own vmlinux.ctfa",
			 run->source->vmlinux.path);
	else if (!run->checked && run->source)
		return complain("no store has an entry for %s; 'dtrace-cache build' makes one",
				run->source->vmlinux.path);
	else if (!run->checked)
		complain("no entries to check");
	return status;
}

static int check_source(const struct options *options, void *arg)
{
	cleanup(source_free) struct source source = { .vmlinux.keeps_image = true };
	cleanup(pieces_free) struct pieces of_image = { 0 };
	struct run *run = arg;
	struct error err;
	int status;

	if (options->given & (SOURCE_CHOICES | OPTION(ALL_INSTALLED))) {
		if (target_open_source(options, &source, &err))
			return complain("%s", err.text);
		inventory_add_vmlinux_piece(&source.vmlinux, &run->context.log, &of_image);
		run->source = &source;
		run->piece_verifier = (struct piece_verifier){ .source = &source,
							       .context = &run->context,
							       .of_image = &of_image };
		run->set = (struct entry_set){ .key = source.vmlinux.key };
	}
	status = *options->operands ? check_named(run) : check_stores(options, run);
	entry_set_free(&run->set);
	piece_verifier_free(&run->piece_verifier);
	run->source = NULL;
	return status;
}

int verb_verify(const struct options *options)
{
	struct run run = { .options = options,
			   .context.log = silent_log,
			   .context.threads = options->jobs };
	json_object *document;
	int status;

	if (options->given & OPTION(ALL_INSTALLED) && *options->operands)
		return usage_error(
			NULL, "--all-installed checks what the stores hold, and takes no FILE");
	document = json_start();
	run.entries = json_add_array(document, "entries");
	run.pieces = json_add_array(document, "pieces");
	status = open_stores(options, &run.context.stores);
	if (!status && options->given & OPTION(ALL_INSTALLED))
		status = target_for_each_installed(options, check_source, &run);
	else if (!status)
		status = check_source(options, &run);
	json_add_flag(document, "ok", status == EXIT_SUCCESS);
	json_finish(document, options->given & OPTION(JSON));
	context_free(&run.context);
	return status;
}
