// SPDX-License-Identifier: MIT
/* build, rebuild and path. */
#include "cache/update/build.h"

#include "cache/base/file.h"
#include "cache/entry/pack.h"
#include "cache/functions/functions.h"
#include "cache/upkeep/catalog.h"
#include "tools/cli/output.h"
#include "tools/cli/target.h"
#include "tools/verbs/verbs.h"

struct run {
	struct context context;
	bool afresh;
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

/* Without root or tracefs there is no list to be had, which is no news. */
static void save_functions(const struct run *run)
{
	const struct context *context = &run->context;
	auto_blob struct blob text = { 0 };
	struct kernel_list list;
	struct error err;

	if (functions_open(&list, &err) ||
	    (run->afresh ? functions_get_afresh : functions_get)(&list, &context->stores,
								 &context->log, &text, &err))
		log_debug(&context->log, "traceable functions: not saved: %s", err.text);
	close_descriptor(&list.fd);
}

static bool is_running(const struct options *options, const struct vmlinux *vmlinux)
{
	cleanup(catalog_free) struct catalog catalog = { 0 };

	/* A hook must not keep an installation waiting. */
	return vmlinux->running || (options->kernel && !(options->given & OPTION(HOOK)) &&
				    catalog_is_running(&catalog, &vmlinux->key));
}

static int build_one(const struct options *options, void *arg)
{
	const struct run *run = arg;
	const struct build_request request = {
		.add_on = options->given & OPTION(ADD_ON),
		.no_modules = options->given & OPTION(NO_MODULES),
		.strict = options->given & OPTION(STRICT),
		.compress = options->given & OPTION(COMPRESS) ? pack_dictionary : NULL,
	};
	cleanup(source_free) struct source source = { 0 };
	cleanup(build_free) struct build build = { 0 };
	struct error err;
	int ret = target_open_source(options, &source, &err);

	/* What a packager ships must not depend on what this machine's stores hold. */
	if (!ret && options->output)
		ret = build_to_path(&build, &run->context, &source, &request, options->output,
				    &err);
	else if (!ret)
		ret = (run->afresh ? build_afresh : build_missing)(&build, &run->context, &source,
								   &request, &err);
	if (ret)
		return complain("%s", err.text);
	report_left_out(&build.plan);
	if (!build.entry)
		return complain("not stored: %s", build.why_not.text);
	if (!options->output && is_running(options, &source.vmlinux))
		save_functions(run);
	print_path(build.entry->path);
	return EXIT_SUCCESS;
}

static int build_all(struct options *options, struct run *run)
{
	const struct settings *settings = &run->context.settings;
	auto_free char *directory = NULL;

	if (options->given & OPTION(HOOK) && !settings->hook_modules)
		options->given |= OPTION(NO_MODULES);
	if (settings->off_by && !options->output)
		return options->given & OPTION(HOOK) ?
			       EXIT_SUCCESS :
			       complain("%s turns the cache off, so nothing is built; change that, "
					"or use --output",
					settings->off_by);
	if (!(options->given & OPTION(ALL_INSTALLED)))
		return build_one(options, run);
	if (options->output && !(options->output = directory = path_join(options->output, "")))
		return complain("out of memory");
	return target_for_each_installed(options, build_one, run);
}

static int build(struct options options, bool afresh)
{
	struct run run = { .afresh = afresh };
	struct error err;
	int status = target_open_context(&options, &run.context, &err) ? complain("%s", err.text) :
									 build_all(&options, &run);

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
	if (build_survey(&survey, &context, &source, &err))
		return complain("%s", err.text);
	if (!survey.entry)
		return complain("%s", survey.why_not.text);
	print_path(survey.entry->path);
	return EXIT_SUCCESS;
}
