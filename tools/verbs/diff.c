// SPDX-License-Identifier: MIT
/* diff. */
#include <sys/stat.h>
#include <sys/utsname.h>

#include "tools/cli/names.h"
#include "tools/cli/output.h"
#include "tools/cli/target.h"
#include "tools/print/changes.h"
#include "tools/verbs/verbs.h"

struct run {
	struct browser old, new;
	struct comparison comparison;
	bool details, differs, is_incomplete;
	json_object *results; /* NULL unless JSON is asked for */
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
		*(S_ISDIR(st.st_mode) ? &options.btf : &options.image) = name;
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

/* A side without modules cannot say whether it has a module's symbol. */
static bool is_out_of_sight(const struct run *run, const struct difference *difference)
{
	const struct symbol *symbol = difference->old ?: difference->new;
	const struct browser *other = difference->old ? &run->new : &run->old;

	return !(difference->old && difference->new) && symbol->btf->base && !other->modules.count;
}

static int show(const struct difference *difference, void *arg)
{
	struct run *run = arg;

	if (is_out_of_sight(run, difference)) {
		const struct symbol *symbol = difference->old ?: difference->new;

		run->is_incomplete =
			complain("%s`%s cannot be compared: the other side has no modules",
				 symbol->module, symbol->name);
		return 0;
	}
	run->differs = true;
	if (run->results) {
		changes_to_json(difference, json_add_object(run->results, NULL));
		return 0;
	}
	changes_print_heading(difference);
	if (run->details)
		changes_print_details(difference);
	return 0;
}

/* Otherwise every module of one side would seem to be added or removed. */
static int skip_one_sided_modules(struct run *run, char **sides, struct error *err)
{
	int ret = browser_list(&run->old, err) ?: browser_list(&run->new, err);
	struct browser *with = run->old.modules.count ? &run->old : &run->new;

	if (!ret && !run->old.modules.count != !run->new.modules.count) {
		complain("%s has no modules, so only vmlinux is compared",
			 sides[with == &run->old]);
		with->modules.count = 0;
	}
	return ret;
}

static bool compare_names(struct run *run, const struct options *options, char **operands)
{
	bool trouble = false;

	run->details = true;
	while (*operands) {
		auto_free char *text = names_take(&operands);
		struct error err;

		if (text ? difference_of_name(&run->comparison, text, options->kinds ?: ALL_KINDS,
					      options->given & OPTION(EVERY_MEANING), &err) :
			   fail_memory(&err, "a name"))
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
	browser_close(&run.old);
	browser_close(&run.new);
	return trouble || run.is_incomplete ? EXIT_TROUBLE : run.differs;
}
