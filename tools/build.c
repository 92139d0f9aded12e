// SPDX-License-Identifier: MIT
/* build, rebuild and path. */
#include "cache/base/file.h"
#include "cache/kernel/installed.h"
#include "cache/store/switch.h"
#include "tools/output.h"
#include "tools/target.h"
#include "tools/verbs.h"

/* The log has named the others. */
static void report_skipped(const struct target *target)
{
	const struct skipped_module *skipped =
		blob_items(&target->coverage.skipped, struct skipped_module);
	size_t count = blob_count(&target->coverage.skipped, *skipped);

	for (size_t i = 0; i < count; i++) {
		if (skipped[i].code == -ENODATA && !log_debug_enabled())
			complain("module %s is left out: %s", skipped[i].name, skipped[i].why);
	}
	if (count)
		complain("%zu of %zu modules left out", count,
			 module_list_count(&target->source.modules));
}

static int build_one(const struct options *options, enum cover_mode mode)
{
	cleanup(target_free) struct target target = { 0 };
	struct error err;

	if (target_cover(options, mode, &command_log, &target, &err))
		return complain("%s", err.text);
	report_skipped(&target);
	if (!target.coverage.entry)
		return EXIT_FAILURE; /* the log has said why */
	print_path(target.coverage.entry->path);
	return EXIT_SUCCESS;
}

static int build_installed(const struct options *options, enum cover_mode mode)
{
	auto_free char *directory = options->output ? path_join(options->output, "") : NULL;
	auto_blob struct blob releases = { 0 };
	struct options one = *options;
	int status = EXIT_SUCCESS;
	struct error err;

	if (options->output && !directory)
		return complain("out of memory");
	if (installed_list(options->root, &releases, &err))
		return complain("%s", err.text);
	if (!releases.size)
		return complain("%s: no kernel is installed here; name another root with --root",
				options->root);
	one.output = directory;
	for (size_t i = 0; i < blob_count(&releases, struct release); i++) {
		one.kernel = blob_items(&releases, struct release)[i].name;
		status |= build_one(&one, mode);
	}
	return status;
}

static int build(const struct options *options, enum cover_mode mode)
{
	/* What a packager ships must not depend on what this machine's stores hold. */
	if (options->output)
		mode = COVER_AFRESH;
	else if (cache_is_off())
		return complain("DTRACE_CACHE turns the cache off, so nothing is built; unset it, "
				"or use --output");
	return options->given & OPTION(ALL_INSTALLED) ? build_installed(options, mode) :
							build_one(options, mode);
}

int verb_build(const struct options *options)
{
	return build(options, COVER_MISSING);
}

int verb_rebuild(const struct options *options)
{
	return build(options, COVER_AFRESH);
}

int verb_path(const struct options *options)
{
	cleanup(target_free) struct target target = { 0 };
	struct error err;

	if (target_cover(options, COVER_CHECK, &default_log, &target, &err))
		return complain("%s", err.text);
	if (!target.coverage.entry)
		return complain("%s", target.coverage.why_not.text);
	print_path(target.coverage.entry->path);
	return EXIT_SUCCESS;
}
