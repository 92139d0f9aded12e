// SPDX-License-Identifier: MIT
/* check. */
#include <sys/utsname.h>

#include "cache/base/file.h"
#include "tools/check/batch.h"
#include "tools/cli/output.h"
#include "tools/verbs/verbs.h"

#define EXIT_NOT_JUDGED 3

/* The verdicts on one kernel, one for each script. */
struct result {
	char *release;
	struct verdict *verdicts;
};

struct run {
	const struct options *options;
	char *cache_dir;
	struct utsname system;
	VECTOR(struct script) scripts;
	name_list releases, nameless;
	struct kernel baseline;
	bool has_baseline;
	struct error why_no_baseline;
	struct compiler compiler;
	VECTOR(struct result) results;
	bool has_trouble;
};

/* One that cannot be read does not keep the others from being checked. */
static void load_scripts(struct run *run)
{
	const struct options *options = run->options;
	struct error err, earlier = { "" };

	for (size_t i = 0; i < options->script_count; i++) {
		struct script script = { 0 };

		if (script_load(&script, options->operands[i], options->dtrace_arguments, &err) ==
		    0) {
			xpush(&run->scripts, script);
			continue;
		}
		script_free(&script);
		if (strcmp(err.text, earlier.text) != 0)
			complain("%s", err.text);
		earlier = err;
		run->has_trouble = true;
	}
}

static int list_releases(struct run *run, struct error *err)
{
	const struct options *options = run->options;
	const int ret = options->kernels.count ?
				0 :
				target_list_installed(options, &run->releases, &run->nameless, err);

	if (ret)
		return ret;
	for_each(release, &options->kernels)
		name_list_add(&run->releases, *release);
	/* Such an image has no release under which its trouble could be told. */
	for_each(path, &run->nameless)
		run->has_trouble = complain("%s: is not checked, since its release cannot be read; "
					    "leave it out with --kernel",
					    *path);
	if (!run->releases.count && options->given & OPTION(ROOT))
		return fail(err, ENOENT, "%s: no kernel is installed here", options->root);
	/* A container or a virtual machine may have no image of its kernel. */
	if (!run->releases.count)
		name_list_add(&run->releases, RUNNING);
	return 0;
}

/* A machine whose own kernel has no BTF can still judge all that needs no baseline. */
static int open_baseline(struct run *run, struct error *err)
{
	struct options options = *run->options;
	const char *release = options.baseline ? options.baseline : RUNNING;
	int ret = kernel_open_for_views(&run->baseline, options, release, &run->why_no_baseline);

	options.root = "/";
	if (ret == -ENOENT && strcmp(run->options->root, "/") != 0 &&
	    kernel_open_for_views(&run->baseline, options, release, IGNORED) == 0)
		ret = 0;
	run->has_baseline = !ret;
	if (ret && options.baseline)
		return fail(err, -ret, "the baseline: %s", run->why_no_baseline.text);
	return 0;
}

static int start(struct run *run, struct error *err)
{
	const char *cache_dir = run->options->cache_dir;
	int ret;

	uname(&run->system);
	run->cache_dir = cache_dir ? path_absolute(cache_dir) : NULL;
	if (cache_dir && !run->cache_dir)
		return fail_errno(err, "%s", cache_dir);
	ret = compiler_open(&run->compiler, err);
	if (!ret)
		ret = list_releases(run, err);
	return ret ? ret : open_baseline(run, err);
}

/* True if opening @release would read the baseline once more. */
static bool is_baseline(const struct run *run, const char *release)
{
	const struct options *own = &run->baseline.options;
	const char *asked = run->options->baseline ? run->options->baseline : RUNNING;

	if (!run->has_baseline || strcmp(release, RUNNING) == 0)
		return run->has_baseline && strcmp(asked, RUNNING) == 0;
	return strcmp(own->root, run->options->root) == 0 &&
	       (strcmp(release, asked) == 0 || (own->kernel && strcmp(release, own->kernel) == 0));
}

static int check_kernel(struct run *run, const char *release, struct error *err)
{
	cleanup(kernel_close) struct kernel other = { 0 };
	auto_free struct verdict *verdicts = xcalloc(run->scripts.count, sizeof(*verdicts));
	const struct batch batch = { .compiler = &run->compiler,
				     .kernel = is_baseline(run, release) ? &run->baseline : &other,
				     .cache_dir = run->cache_dir,
				     .baseline = run->has_baseline ? &run->baseline : NULL,
				     .why_no_baseline = run->why_no_baseline.text,
				     .scripts = run->scripts.items,
				     .verdicts = verdicts,
				     .count = run->scripts.count };
	int ret = 0;

	if (batch.kernel == &other)
		ret = kernel_open_for_views(&other, *run->options, release, err);
	if (!ret)
		ret = batch_run(&batch, err);
	if (!ret)
		xpush(&run->results,
		      (struct result){ xstrdup(kernel_release(batch.kernel)), take_ptr(verdicts) });
	return ret;
}

static void print_script(const struct run *run, size_t index, json_object *document)
{
	const char *path = run->scripts.items[index].path;
	json_object *kernels;

	json_add_text(document, "script", path);
	json_add_text(document, "running", run->system.release);
	json_add_text(document, "baseline",
		      run->has_baseline ? kernel_release(&run->baseline) : NULL);
	kernels = json_add_array(document, "kernels");
	for_each(result, &run->results) {
		const struct verdict *verdict = &result->verdicts[index];

		if (verdict->trouble)
			complain("%s: %s", result->release, verdict->trouble);
		else if (run->options->given & OPTION(JSON))
			verdict_to_json(verdict, result->release, json_add_object(kernels, NULL));
		else
			verdict_print(verdict, run->options->script_count > 1 ? path : NULL,
				      result->release);
	}
}

static void print_results(const struct run *run)
{
	json_object *document = json_start();
	json_object *list =
		run->options->script_count > 1 ? json_add_array(document, "scripts") : NULL;

	for (size_t i = 0; i < run->scripts.count; i++)
		print_script(run, i, list ? json_add_object(list, NULL) : document);
	json_finish(document, run->options->given & OPTION(JSON));
}

static int exit_status(const struct run *run)
{
	const bool is_strict = run->options->given & OPTION(STRICT_WARNINGS);
	bool has_trouble = run->has_trouble, has_fault = false, is_unfinished = false;

	for_each(result, &run->results) {
		for (size_t i = 0; i < run->scripts.count; i++) {
			const size_t *counts = result->verdicts[i].counts;

			has_trouble |= result->verdicts[i].trouble != NULL;
			has_fault |=
				counts[FINDING_ERROR] || (is_strict && counts[FINDING_WARNING]);
			is_unfinished |= counts[FINDING_NOT_JUDGED] != 0;
		}
	}
	if (has_trouble)
		return EXIT_TROUBLE;
	if (has_fault)
		return EXIT_FAILURE;
	return is_unfinished ? EXIT_NOT_JUDGED : EXIT_SUCCESS;
}

int verb_check(const struct options *options)
{
	/* What it holds is needed until the command ends. */
	static struct run run;
	struct error err;

	run.options = options;
	load_scripts(&run);
	if (!options->script_count)
		complain("check needs a script");
	if (!run.scripts.count)
		return EXIT_TROUBLE;
	if (start(&run, &err)) {
		complain("%s", err.text);
		return EXIT_TROUBLE;
	}
	for_each(release, &run.releases) {
		if (check_kernel(&run, *release, &err)) {
			complain("%s: %s", *release, err.text);
			run.has_trouble = true;
		}
	}
	print_results(&run);
	return exit_status(&run);
}
