// SPDX-License-Identifier: MIT
#include "tools/check/batch.h"

/* One script while it is checked. Its evidence has no script before and after that. */
struct job {
	struct evidence evidence;
	name_list named; /* the modules that the script names */
};

static void job_end(struct job *job, int status, const struct error *err)
{
	if (status)
		job->evidence.verdict->trouble = xstrdup(err->text);
	compilation_free(&job->evidence.compilation);
	view_close(&job->evidence.target);
	view_close(&job->evidence.baseline);
	name_list_free(&job->named);
	*job = (struct job){ 0 };
}

static void job_start(struct job *job, const struct batch *batch, const struct stage *stage)
{
	struct evidence *evidence = &job->evidence;
	struct error err;
	int ret = view_open(&evidence->target, batch->kernel, &job->named, &err);

	if (!ret)
		ret = compilation_start(&evidence->compilation, batch->compiler, evidence->script,
					stage, &evidence->target, &err);
	if (ret)
		job_end(job, ret, &err);
}

static int add_named_modules(struct job *job, const struct batch *batch, struct error *err)
{
	const char *required = message_required_module(&job->evidence.compilation.error);

	if (required)
		name_list_add(&job->named, required);
	for_each(note, &job->evidence.compilation.notes) {
		if (note->kind == NOTE_MODULE)
			name_list_add(&job->named, note->text);
	}
	return view_open(&job->evidence.target, batch->kernel, &job->named, err);
}

static int judge(struct job *job, const struct batch *batch, struct error *err)
{
	struct evidence *evidence = &job->evidence;
	int ret = 0;

	evidence->must_compare_members = batch->kernel->options.given & OPTION(STRICT_WARNINGS);
	if (!batch->baseline)
		evidence->why_no_baseline = batch->why_no_baseline;
	else if (!key_equal(&batch->kernel->source.vmlinux.key,
			    &batch->baseline->source.vmlinux.key))
		ret = view_open(&evidence->baseline, batch->baseline, &job->named, err);
	if (ret)
		return ret;
	judge_compilation(evidence);
	judge_probes(evidence);
	return judge_members(evidence, err);
}

/*
 * Only DTrace can tell which modules a script names, so a script that names new ones is compiled
 * again. It alone gets those modules, so they cannot change the verdict on another script.
 */
static void job_handle_exit(struct job *job, const struct batch *batch, const struct stage *stage)
{
	struct evidence *evidence = &job->evidence;
	const size_t compiled_with = evidence->target.parts.count;
	struct error err;
	int ret =
		compilation_finish(&evidence->compilation, batch->compiler, evidence->script, &err);

	if (!ret)
		ret = add_named_modules(job, batch, &err);
	if (!ret && evidence->target.parts.count > compiled_with) {
		compilation_free(&evidence->compilation);
		job_start(job, batch, stage);
	} else if (ret) {
		job_end(job, ret, &err);
	}
}

static struct job *job_of(struct child *dtrace)
{
	return (struct job *)((char *)dtrace - offsetof(struct job, evidence.compilation.dtrace));
}

static void run_jobs(const struct batch *batch, const struct stage *stage, struct job *jobs)
{
	struct workspace *workspace = &batch->compiler->workspace;

	for (size_t next = 0; next < batch->count || workspace->children.count;) {
		if (next < batch->count &&
		    workspace->children.count < batch->kernel->options.jobs) {
			jobs[next].evidence.script = &batch->scripts[next];
			jobs[next].evidence.verdict = &batch->verdicts[next];
			job_start(&jobs[next++], batch, stage);
		} else {
			job_handle_exit(job_of(workspace_wait(workspace)), batch, stage);
		}
	}
}

int batch_run(const struct batch *batch, struct error *err)
{
	struct kernel *kernel = batch->kernel;
	auto_free struct job *jobs = xcalloc(batch->count, sizeof(*jobs));
	cleanup(view_close) struct view common = { 0 };
	struct stage stage = { .cache_dir = batch->cache_dir };
	int ret;

	/* Without its symbols, DTrace could not even compile its own library. */
	if (!kernel_is_running(kernel) && kernel->vmlinux.gap) {
		for (size_t i = 0; i < batch->count; i++)
			verdict_add(
				&batch->verdicts[i], FINDING_NOT_JUDGED, "symbols",
				"the whole script, since the kernel's symbols cannot be read: %s",
				kernel->vmlinux.gap);
		return 0;
	}
	/* This may take long, so it comes before the workspace holds signals back. */
	ret = view_open(&common, kernel, &(name_list){ 0 }, err);
	if (!ret)
		ret = workspace_open(&batch->compiler->workspace, err);
	if (!ret)
		ret = stage_open(&stage, &common, &batch->compiler->workspace, err);
	if (!ret)
		run_jobs(batch, &stage, jobs);
	free(stage.dir);
	workspace_close(&batch->compiler->workspace);
	/* A hint may search all modules, so the judging waits until signals come through again. */
	for (struct job *job = jobs; job < jobs + batch->count; job++) {
		if (job->evidence.script)
			job_end(job, judge(job, batch, err), err);
	}
	return ret;
}
