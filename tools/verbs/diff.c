// SPDX-License-Identifier: MIT
/* diff. */
#include <sys/stat.h>
#include <sys/utsname.h>

#include "tools/kernel/untyped.h"
#include "tools/cli/names.h"
#include "tools/cli/output.h"
#include "tools/kernel/target.h"
#include "tools/query/print/changes.h"
#include "tools/query/print/event_changes.h"
#include "tools/verbs/verbs.h"

struct run {
	struct browser old, new;
	struct probe_lists old_lists, new_lists;
	struct comparison comparison;
	bool details, differs, is_incomplete;
	const char *suffix; /* the compiler's, in the name that is being compared */
	const struct browser
		*side_without_symbols; /* whose BTF lacks a function, and which has no symbols */
	json_object *results;	       /* NULL unless JSON is asked for */
};

static int open_as(const struct options *options, const struct context *context,
		   struct browser *out, struct error *err)
{
	browser_close(out);
	*out = (struct browser){ 0 };
	return target_open_browser(options, context, out, err);
}

/* A file of that name comes first. */
static int open_side(struct options options, const char *name, const struct context *context,
		     struct browser *out, struct error *err)
{
	struct utsname system;
	struct stat st;
	int ret;

	if (stat(name, &st) == 0) {
		options.given |= OPTION(BTF);
		if (S_ISDIR(st.st_mode))
			options.btf = name;
		else
			options.image = name;
		return open_as(&options, context, out, err);
	}
	if (strchr(name, '/'))
		return fail_errno(err, "%s", name);
	if (strcmp(name, "running") != 0) {
		options.kernel = name;
		ret = open_as(&options, context, out, err);
		/* The running kernel's package may be gone. */
		if (ret != -ENOENT || options.given & OPTION(ROOT) || uname(&system) ||
		    strcmp(name, system.release) != 0)
			return ret;
		options.kernel = NULL;
	}
	options.given |= OPTION(RUNNING);
	return open_as(&options, context, out, err);
}

/* Why the side that lacks a symbol cannot say that its kernel does; or NULL. */
static const char *why_not_comparable(struct run *run, const struct difference *difference)
{
	const struct symbol *symbol = difference->old ?: difference->new;
	struct browser *other = difference->old ? &run->new : &run->old;

	if (difference->old && difference->new)
		return NULL;
	if (symbol->btf->base && !other->modules.count)
		return "the other side has no modules";
	if (symbol_is_untyped(symbol) && !untyped_are_known(other))
		return "the BTF lacks it, and the other side has no symbols";
	return NULL;
}

static void note_side_without_symbols(struct run *run, const struct difference *difference)
{
	const struct symbol *symbol = difference->old ? difference->old : difference->new;
	struct browser *other = difference->old ? &run->new : &run->old;

	if (!(difference->old && difference->new) && symbol->kind == SYMBOL_FUNCTION &&
	    !untyped_are_known(other))
		run->side_without_symbols = other;
}

static int find_probes(struct run *run, const struct difference *d, struct side_probes *out)
{
	const bool has_both = d->old && d->new;
	int ret = 0;

	if (!symbol_is_traced(d->old ? d->old : d->new) ||
	    !(has_both || difference_lacks_a_type(d)))
		return 0;
	if (d->old)
		ret = clauses_of_symbol(d->old, run->suffix, &run->old_lists, &out->old);
	if (!ret && d->new)
		ret = clauses_of_symbol(d->new, run->suffix, &run->new_lists, &out->new);
	return ret;
}

static void print_difference(struct run *run, const struct difference *difference,
			     const struct side_probes *probes)
{
	run->differs = true;
	if (run->results) {
		changes_to_json(difference, probes, json_add_object(run->results, NULL));
		return;
	}
	changes_print_heading(difference);
	if (run->details)
		changes_print_details(difference, probes);
}

static int show(const struct difference *difference, void *arg)
{
	const struct symbol *old = difference->old, *new = difference->new,
			    *symbol = old ? old : new;
	struct run *run = arg;
	const char *why = why_not_comparable(run, difference);
	struct side_probes probes = { 0 };

	if (why) {
		run->is_incomplete =
			complain("%s`%s cannot be compared: %s", symbol->module, symbol->name, why);
		return 0;
	}
	note_side_without_symbols(run, difference);
	if (difference->old && difference->new &&symbol_is_untyped(old) && symbol_is_untyped(new))
		run->is_incomplete = complain(
			"%s cannot be compared: the BTF of both sides lacks it", symbol->name);
	if (run->details && find_probes(run, difference, &probes))
		run->is_incomplete = complain("%s: out of memory", symbol->name);
	if (!difference->is_alike || changes_probes_differ(&probes))
		print_difference(run, difference, &probes);
	clauses_free(&probes.old);
	clauses_free(&probes.new);
	return 0;
}

static int compare_events(struct run *run, const struct event_name *name, struct error *err)
{
	cleanup(event_free) struct event old = { 0 }, new = { 0 };
	const int in_old = event_find(&run->old_lists, name, &old, err);
	const struct browser *without = in_old ? &run->new : &run->old;
	int in_new;

	if (in_old < 0)
		return in_old;
	in_new = event_find(&run->new_lists, name, &new, err);
	if (in_new < 0)
		return in_new;
	if (!in_old && !in_new)
		return -ENOENT;
	if (in_old != in_new && (in_old ? &old : &new)->owner.btf->base && !without->modules.count)
		return fail(err, ENOENT, "%s cannot be compared: the other side has no modules",
			    name->name);
	run->differs |=
		event_changes_show(in_old ? &old : NULL, in_new ? &new : NULL, run->results);
	return 0;
}

static int compare_name(struct run *run, const struct options *options, const char *text,
			struct error *err)
{
	cleanup(question_free) struct question question = { 0 };
	int ret = question_parse(text, options->kinds ?: ALL_KINDS, &question, err);

	if (ret)
		return ret;
	question.follows_each = true;
	run->suffix = question.likeliest < question.readings.count ?
			      question.readings.items[question.likeliest].suffix :
			      "";
	if (question_is_only_event(&question))
		return compare_events(run, &question.event, err);
	ret = difference_of_name(&run->comparison, &question,
				 options->given & OPTION(ALL_DEFINITIONS), err);
	if (ret == -ENOENT && question.event.provider)
		return compare_events(run, &question.event, err);
	return ret;
}

/* Otherwise every module of one side would seem to be added or removed. */
static int skip_one_sided_modules(struct run *run, char **sides, struct error *err)
{
	int ret = browser_list(&run->old, err);

	if (ret)
		return ret;
	ret = browser_list(&run->new, err);
	if (ret)
		return ret;
	if (!run->old.modules.count != !run->new.modules.count) {
		struct browser *with = run->old.modules.count ? &run->old : &run->new;

		complain("%s has no modules, so only vmlinux is compared",
			 sides[with == &run->old]);
		with->modules.count = 0;
	}
	return 0;
}

static bool compare_names(struct run *run, const struct options *options, char **operands)
{
	bool trouble = false;

	run->details = true;
	while (*operands) {
		auto_free char *text = names_take(&operands);
		struct error err;

		if (!text)
			trouble = complain("a name: out of memory");
		else if (compare_name(run, options, text, &err))
			trouble = complain("%s", err.text);
	}
	return trouble;
}

int verb_diff(const struct options *options)
{
	cleanup(context_free) struct context context = { 0 };
	json_object *document = json_start();
	char **operands = options->operands;
	struct run run = { .comparison = { &run.old, &run.new, show, &run } };
	struct error err;
	bool trouble = target_open_context(options, &context, &err) ||
		       open_side(*options, operands[0], &context, &run.old, &err) ||
		       open_side(*options, operands[1], &context, &run.new, &err);

	probe_lists_open(&run.old_lists, &run.old, &context);
	probe_lists_open(&run.new_lists, &run.new, &context);
	if (!trouble && options->given & OPTION(JSON))
		run.results = json_add_array(document, "results");
	if (!trouble && !operands[2])
		trouble = skip_one_sided_modules(&run, operands, &err) ||
			  difference_of_all(&run.comparison, options->kinds ?: ALL_KINDS, &err);
	if (trouble)
		complain("%s", err.text);
	else
		trouble = compare_names(&run, options, operands + 2);
	json_finish(document, run.results);
	if (run.side_without_symbols && fflush(stdout) == 0 && !output_is_closed())
		complain("%s has no symbols, so its kernel may have a function that its BTF lacks",
			 run.side_without_symbols->source.vmlinux.path);
	probe_lists_close(&run.old_lists);
	probe_lists_close(&run.new_lists);
	browser_close(&run.old);
	browser_close(&run.new);
	return trouble || run.is_incomplete ? EXIT_TROUBLE : run.differs;
}
