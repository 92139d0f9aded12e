// SPDX-License-Identifier: MIT
/* build, rebuild and path. */
#include "tools/entries/make_entry.h"

#include "cache/base/file.h"
#include "tools/cli/output.h"
#include "tools/entries/make_pieces.h"
#include "tools/entries/pack.h"
#include "tools/kernel/image/inventory.h"
#include "tools/kernel/target.h"
#include "tools/verbs/verbs.h"

struct run {
	struct context context;
	bool afresh;
	bool wants_loaded; /* a hook converts no module, but makes the pieces of those loaded now */
};

/* The log has named the others. */
static void report_left_out(const struct plan *plan)
{
	size_t count = plan_count(plan, MODULE_LEFT_OUT);

	for_each(module, &plan->modules) {
		if (module->state == MODULE_LEFT_OUT && module->error == -ERR_NO_BTF &&
		    !log_debug_enabled())
			complain("module %s is left out: %s", module->file->name, module->why);
	}
	if (count)
		complain("%zu of %zu modules left out", count, plan->modules.count);
}

static int build_entry(const struct options *options, const struct run *run, struct source *source,
		       struct pieces *pieces)
{
	const struct build_request request = {
		.mode = run->afresh ? BUILD_AFRESH : BUILD_MISSING,
		/* What a packager ships must not depend on what this machine's stores hold. */
		.output = options->output,
		.add_on = options->given & OPTION(ADD_ON),
		.no_modules = options->given & OPTION(NO_MODULES),
		.strict = options->given & OPTION(STRICT),
		.compress = options->given & OPTION(COMPRESS) ? pack_dictionary : NULL,
	};
	cleanup(build_free) struct build build = { 0 };
	struct error err;

	if (build_run(&build, &run->context, source, &request, &err))
		return complain("%s", err.text);
	report_left_out(&build.plan);
	drop_refused_pieces(&build.plan, pieces);
	if (!build.entry)
		return complain("not stored: %s", build.why_not.text);
	print_path(build.entry->path);
	return EXIT_SUCCESS;
}

static int build_one(const struct options *options, void *arg)
{
	const struct run *run = arg;
	const bool needs_entry = !(options->given & OPTION(HOOK) && target_has_own_types(options));
	cleanup(piece_maker_free) struct piece_maker maker;
	cleanup(source_free) struct source source = { .vmlinux.keeps_image =
							      !(options->given & OPTION(ADD_ON)) };
	struct error err;
	int ret = target_open_source(options, &source, &err);

	piece_maker_init(&maker, &run->context.log);
	if (ret)
		return needs_entry ? complain("%s", err.text) : EXIT_SUCCESS;
	inventory_add_vmlinux_piece(&source.vmlinux, &run->context.log, &maker.pieces);
	source.vmlinux.module_visitor = &maker.visitor;
	if (!needs_entry)
		piece_maker_read_all(&maker, &source.modules, source.vmlinux.reader, options->jobs);
	else if (build_entry(options, run, &source, &maker.pieces) != EXIT_SUCCESS)
		return EXIT_FAILURE;
	if (run->wants_loaded && make_pieces_of_loaded(options, &maker, &err))
		log_warn(&run->context.log, "traceable functions: no pieces are made: %s",
			 err.text);
	return save_pieces(options, &run->context, &source.vmlinux, &maker, run->afresh);
}

static int build_all(struct options *options, struct run *run)
{
	const struct settings *settings = &run->context.settings;
	auto_free char *directory = NULL;

	if (options->given & OPTION(HOOK) && !settings->hook_modules) {
		run->wants_loaded = !(options->given & OPTION(NO_MODULES));
		options->given |= OPTION(NO_MODULES);
	}
	if (settings->off_by && !options->output) {
		if (options->given & OPTION(HOOK))
			return EXIT_SUCCESS;
		return complain(
			"%s turns the cache off, so nothing is built; change that, or use --output",
			settings->off_by);
	}
	if (!(options->given & OPTION(ALL_INSTALLED)))
		return build_one(options, run);
	if (options->output)
		options->output = directory = allocated(path_join(options->output, ""));
	return target_for_each_installed(options, build_one, run);
}

static int build(struct options options, bool afresh)
{
	struct run run = { .afresh = afresh };
	struct error err;
	int status;

	if (target_open_context(&options, &run.context, &err))
		status = complain("%s", err.text);
	else
		status = build_all(&options, &run);
	context_free(&run.context);
	return status;
}

int verb_build(const struct options *options)
{
	return build(*options, false);
}

int verb_rebuild(const struct options *options)
{
	return build(*options, true);
}

int verb_path(const struct options *options)
{
	cleanup(context_free) struct context context = { 0 };
	cleanup(source_free) struct source source = { 0 };
	cleanup(build_free) struct build survey = { 0 };
	struct error err;

	if (target_open_context(options, &context, &err) ||
	    target_open_source(options, &source, &err))
		return complain("%s", err.text);
	context.log = default_log;
	if (build_run(&survey, &context, &source, &(struct build_request){ .mode = BUILD_SURVEY },
		      &err))
		return complain("%s", err.text);
	if (!survey.entry)
		return complain("%s", survey.why_not.text);
	print_path(survey.entry->path);
	return EXIT_SUCCESS;
}
