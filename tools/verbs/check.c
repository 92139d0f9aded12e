// SPDX-License-Identifier: MIT
/* check. */
#include <sys/utsname.h>

#include "cache/base/file.h"
#include "tools/check/batch.h"
#include "tools/cli/output.h"
#include "tools/kernel/target.h"
#include "tools/check/verdicts.h"
#include "tools/verbs/verbs.h"

#define RUNNING "running"
#define EXIT_NOT_JUDGED 3

/* The verdicts on one kernel, one for each script. */
struct result {
	char release[RELEASE_SIZE];
	struct verdict *verdicts;
};

struct run {
	const struct options *options;
	struct context context;
	char *cache_dir;
	struct utsname system;
	VECTOR(struct script) scripts;
	name_list loaded;
	struct installed installed;
	release_list releases;
	struct kernel baseline_kernel;
	struct baseline baseline;
	struct compiler compiler;
	VECTOR(struct result) results;
	bool has_trouble;
};

static void run_free(struct run *run)
{
	compiler_close(&run->compiler);
	for_each(result, &run->results) {
		for (size_t i = 0; i < run->scripts.count; i++)
			verdict_free(&result->verdicts[i]);
		free(result->verdicts);
	}
	vector_free(&run->results);
	kernel_close(&run->baseline_kernel);
	vector_free(&run->releases);
	installed_free(&run->installed);
	name_list_free(&run->loaded);
	for_each(script, &run->scripts)
		script_free(script);
	vector_free(&run->scripts);
	free(run->cache_dir);
	context_free(&run->context);
}

/* One that cannot be read does not keep the others from being checked. */
static void load_scripts(struct run *run)
{
	const struct options *options = run->options;
	struct error err, earlier = { "" };

	for (size_t i = 0; i < options->script_count; i++) {
		struct script script = { 0 };
		int ret =
			script_load(&script, options->operands[i], options->dtrace_arguments, &err);

		if (!ret && vector_push(&run->scripts, script))
			ret = fail_memory(&err, script.path);
		if (!ret)
			continue;
		script_free(&script);
		if (strcmp(err.text, earlier.text) != 0)
			complain("%s", err.text);
		earlier = err;
		run->has_trouble = true;
	}
}

/* Such an image has no release under which its trouble could be told. */
static void report_nameless_images(struct run *run)
{
	for_each(image, &run->installed.images) {
		if (*image->release)
			continue;
		complain("%s: is not checked, since its release cannot be read; leave it out with "
			 "--kernel",
			 image->path);
		run->has_trouble = true;
	}
}

static int list_releases(struct run *run, struct error *err)
{
	const struct options *options = run->options;
	int ret;

	for (size_t i = 0; i < options->kernel_count; i++) {
		if (vector_push(&run->releases, options->kernels[i]))
			return fail_memory(err, options->kernels[i]);
	}
	if (run->releases.count)
		return 0;
	ret = installed_scan(&run->installed, options->root, err);
	if (!ret)
		ret = installed_releases(&run->installed, &run->releases, err);
	if (!ret)
		report_nameless_images(run);
	if (ret || run->releases.count)
		return ret;
	if (options->given & OPTION(ROOT))
		return fail(err, ENOENT, "%s: no kernel is installed here", options->root);
	/* A container or a virtual machine may have no image of its kernel. */
	return vector_push(&run->releases, RUNNING) ? fail_memory(err, options->root) : 0;
}

static int open_installed(struct run *run, const char *root, const char *release,
			  struct kernel *out, struct error *err)
{
	struct browser_settings settings = target_browser_settings(run->options, &run->context);

	settings.root = root;
	settings.release = release;
	kernel_close(out);
	return kernel_open_installed(out, &settings, &run->loaded, err);
}

static int open_live(struct run *run, struct kernel *out, struct error *err)
{
	const struct browser_settings settings =
		target_browser_settings(run->options, &run->context);

	kernel_close(out);
	return kernel_open_running(out, &settings, &run->loaded, err);
}

/* Without tracefs, its package knows more of the running kernel than the kernel itself tells. */
static int open_running(struct run *run, struct kernel *out, struct error *err)
{
	const char *const roots[] = { run->options->root, "/" };
	int ret = open_live(run, out, err);
	const struct key key = out->browser.source.vmlinux.key;

	if (ret || !out->vmlinux.gap)
		return ret;
	for (size_t i = strcmp(roots[0], "/") == 0; i < ARRAY_SIZE(roots); i++) {
		auto_free char *modules = installed_find_in_tree(
			&(struct installed){ .root = roots[i] }, run->system.release, "");

		if (modules && open_installed(run, roots[i], run->system.release, out, err) == 0 &&
		    key_equal(&key, &out->browser.source.vmlinux.key) && !out->vmlinux.gap)
			return 0;
	}
	return out->is_running ? 0 : open_live(run, out, err);
}

/* A package may have been upgraded in place, and keep its release. */
static bool is_the_running_build(struct run *run, const struct kernel *kernel)
{
	cleanup(kernel_close) struct kernel running = { 0 };
	struct error unused;

	return strcmp(kernel->release, run->system.release) == 0 &&
	       open_live(run, &running, &unused) == 0 && kernel_is_same(kernel, &running);
}

static int open_kernel(struct run *run, const char *root, const char *release, struct kernel *out,
		       struct error *err)
{
	int ret;

	if (strcmp(release, RUNNING) == 0)
		return open_running(run, out, err);
	ret = open_installed(run, root, release, out, err);
	if (ret == -ENOENT && strcmp(root, "/") == 0 && strcmp(release, run->system.release) == 0)
		return open_live(run, out, err);
	if (!ret && strcmp(root, "/") == 0 && (out->vmlinux.gap || running_kernel_has_tracefs()) &&
	    is_the_running_build(run, out))
		return open_live(run, out, err);
	return ret;
}

/* A machine whose own kernel has no BTF can still judge all that needs no baseline. */
static int open_baseline(struct run *run, struct error *err)
{
	const struct options *options = run->options;
	const char *release = options->baseline ? options->baseline : RUNNING;
	struct kernel *kernel = &run->baseline_kernel;
	int ret = open_kernel(run, options->root, release, kernel, err);
	struct error unused;

	if (ret == -ENOENT && strcmp(options->root, "/") != 0 &&
	    open_kernel(run, "/", release, kernel, &unused) == 0)
		ret = 0;
	if (ret && options->baseline)
		return fail(err, -ret, "the baseline: %s", err->text);
	run->baseline.is_needed_for_warnings = options->given & OPTION(STRICT_WARNINGS);
	if (ret)
		run->baseline.why_not = *err;
	else
		run->baseline.kernel = kernel;
	return 0;
}

static int start(struct run *run, struct error *err)
{
	const struct options *options = run->options;
	int ret = target_open_context(options, &run->context, err);

	uname(&run->system);
	if (!ret && options->cache_dir && !(run->cache_dir = path_absolute(options->cache_dir)))
		ret = fail_errno(err, "%s", options->cache_dir);
	if (!ret)
		ret = compiler_open(&run->compiler, err);
	if (!ret)
		ret = list_releases(run, err);
	if (!ret)
		ret = name_list_add_loaded_modules(&run->loaded, err);
	if (ret)
		return ret;
	return open_baseline(run, err);
}

static int check_kernel(struct run *run, const char *release, struct error *err)
{
	cleanup(kernel_close) struct kernel kernel = { 0 };
	auto_free struct verdict *verdicts = calloc(run->scripts.count, sizeof(*verdicts));
	const struct batch batch = { .compiler = &run->compiler,
				     .kernel = &kernel,
				     .baseline = &run->baseline,
				     .cache_dir = run->cache_dir,
				     .jobs = run->options->jobs,
				     .scripts = run->scripts.items,
				     .verdicts = verdicts,
				     .count = run->scripts.count };
	struct result *result;
	int ret;

	if (!verdicts || vector_reserve(&run->results, 1))
		return fail_memory(err, release);
	ret = open_kernel(run, run->options->root, release, &kernel, err);
	if (!ret)
		ret = batch_run(&batch, err);
	if (ret)
		return ret;
	result = &run->results.items[run->results.count++];
	memcpy(result->release, kernel.release, sizeof(result->release));
	result->verdicts = take_ptr(verdicts);
	return 0;
}

static void print_script(const struct run *run, size_t index, json_object *document)
{
	const char *path = run->scripts.items[index].path;
	const struct kernel *baseline = run->baseline.kernel;
	json_object *kernels;

	json_add_text(document, "script", path);
	json_add_text(document, "running", run->system.release);
	json_add_text(document, "baseline", baseline ? baseline->release : NULL);
	kernels = json_add_array(document, "kernels");
	for_each(result, &run->results) {
		const struct verdict *verdict = &result->verdicts[index];

		if (verdict_trouble(verdict))
			complain("%s: %s", result->release, verdict_trouble(verdict));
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

			has_trouble |= verdict_trouble(&result->verdicts[i]) != NULL;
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
	cleanup(run_free) struct run run = { .options = options };
	struct error err;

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
