// SPDX-License-Identifier: MIT
/* check. */
#include "tools/check/judge.h"
#include "tools/check/stage.h"
#include "tools/cli/output.h"
#include "tools/cli/target.h"
#include "tools/print/verdicts.h"
#include "tools/verbs/verbs.h"

struct run {
	const struct options *options;
	struct context context;
	struct script script;
	char *dtrace;
	struct baseline baseline;
	struct compilation here; /* for the running kernel */
	struct installed installed;
	release_list releases;
	json_object *results; /* NULL unless JSON is asked for */
};

static void run_free(struct run *run)
{
	vector_free(&run->releases);
	installed_free(&run->installed);
	compilation_free(&run->here);
	baseline_close(&run->baseline);
	free(run->dtrace);
	script_free(&run->script);
	context_free(&run->context);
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
	ret = ret ?: installed_releases(&run->installed, &run->releases, err);
	if (ret || run->releases.count)
		return ret;
	if (options->given & OPTION(ROOT))
		return fail(err, ENOENT, "%s: no kernel is installed here", options->root);
	/* A container or a virtual machine may have no image of its kernel. */
	return vector_push(&run->releases, "running") ? fail_memory(err, options->root) : 0;
}

static int start(struct run *run, struct error *err)
{
	const struct options *options = run->options;
	struct browser_settings settings;
	int ret = script_load(&run->script, options->operands[0], options->operands + 1, err);

	ret = ret ?: target_open_context(options, &run->context, err);
	if (ret)
		return ret;
	ret = compile_prepare(options->cache_dir, run->context.settings.off_by, &run->dtrace, err);
	ret = ret ?: compile(run->dtrace, &run->script, NULL, NULL, &run->here, err);
	ret = ret ?: list_releases(run, err);
	settings = target_browser_settings(options, &run->context);
	return ret ?: baseline_open(&run->baseline, &settings, err);
}

/* Gives NULL for the running kernel without its package. */
static int open_kernel(const struct run *run, const char *release, struct browser *browser,
		       struct browser **out, struct error *err)
{
	struct options options = *run->options;
	int ret;

	*out = NULL;
	if (strcmp(release, "running") == 0)
		return 0;
	options.kernel = release;
	ret = target_open_browser(&options, &run->context, browser, err);
	if (ret == -ENOENT && !(options.given & OPTION(ROOT)) &&
	    strcmp(release, run->baseline.system.release) == 0)
		return 0;
	*out = browser;
	return ret;
}

static int judge_kernel(struct run *run, const char *release, struct compilation *there,
			struct verdict *out, struct error *err)
{
	struct browser *running = &run->baseline.loaded;
	cleanup(browser_close) struct browser browser = { 0 };
	struct judge judge = { .script = &run->script,
			       .baseline = &run->baseline,
			       .here = &run->here,
			       .verdict = out,
			       .err = err };
	int ret = open_kernel(run, release, &browser, &judge.kernel, err);

	if (ret)
		return ret;
	/* A package may have been upgraded in place, and keep its release. */
	judge.is_running = !judge.kernel ||
			   key_equal(&browser.source.vmlinux.key, &running->source.vmlinux.key);
	judge.kernel = judge.kernel ?: running;
	judge.there = judge.is_running ? &run->here : there;
	if (!judge.is_running)
		ret = stage_compile(run->dtrace, &run->script, &browser, running, &run->here, there,
				    err);
	if (ret)
		return ret;
	judge_compilation(&judge);
	ret = judge_probes(&judge) ?: judge_members(&judge);
	return !ret && out->lacks_memory ? fail_memory(err, release) : ret;
}

static int check_kernel(struct run *run, const char *release)
{
	cleanup(compilation_free) struct compilation there = { 0 };
	cleanup(verdict_free) struct verdict verdict = { 0 };
	const bool is_strict = run->options->given & OPTION(STRICT_WARNINGS);
	struct error err;

	if (judge_kernel(run, release, &there, &verdict, &err)) {
		complain("%s: %s", release, err.text);
		return EXIT_TROUBLE;
	}
	if (strcmp(release, "running") == 0)
		release = run->baseline.system.release;
	if (run->results)
		verdict_to_json(&verdict, release, json_add_object(run->results, NULL));
	else
		verdict_print(&verdict, release);
	return verdict.counts[FINDING_ERROR] ||
	       (is_strict && (verdict.counts[FINDING_WARNING] || verdict.is_unfinished));
}

int verb_check(const struct options *options)
{
	cleanup(run_free) struct run run = { .options = options };
	int status = EXIT_SUCCESS;
	json_object *document;
	struct error err;

	if (start(&run, &err)) {
		complain("%s", err.text);
		return EXIT_TROUBLE;
	}
	document = json_start();
	json_add_text(document, "script", run.script.path);
	json_add_text(document, "running", run.baseline.system.release);
	if (options->given & OPTION(JSON))
		run.results = json_add_array(document, "kernels");
	for_each(release, &run.releases) {
		const int of_kernel = check_kernel(&run, *release);

		if (of_kernel > status)
			status = of_kernel;
		fflush(stdout);
	}
	json_finish(document, run.results);
	return status;
}
