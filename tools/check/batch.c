// SPDX-License-Identifier: MIT
#include "tools/check/batch.h"

/* One script while it is checked. */
struct job {
	const struct script *script; /* NULL while the place is free */
	struct verdict *verdict;
	name_list named;
	part_list parts;
	struct compilation compilation;
};

static void job_end(struct job *job, int status, const struct error *err)
{
	if (status)
		verdict_set_trouble(job->verdict, err->text);
	compilation_free(&job->compilation);
	name_list_free(&job->named);
	vector_free(&job->parts);
	job->script = NULL;
}

static void job_start(struct job *job, const struct batch *batch, const struct stage *stage)
{
	struct error err;
	int ret = kernel_gather(batch->kernel, &job->named, &job->parts, &err);

	if (!ret)
		ret = compilation_start(&job->compilation, batch->compiler, job->script, stage,
					&job->parts, &err);
	if (ret)
		job_end(job, ret, &err);
}

static int add_named_modules(struct job *job, const struct batch *batch, struct error *err)
{
	const char *required = message_required_module(&job->compilation.error);

	if (required && name_list_add(&job->named, required))
		return fail_memory(err, job->script->path);
	for_each(note, &job->compilation.notes) {
		if (note->kind == NOTE_MODULE && name_list_add(&job->named, note->text))
			return fail_memory(err, job->script->path);
	}
	return kernel_gather(batch->kernel, &job->named, &job->parts, err);
}

/*
 * Only DTrace can tell which modules a script names, so a script that names new ones is compiled
 * again. It alone gets those modules, so they cannot change the verdict on another script.
 */
static void job_handle_exit(struct job *job, const struct batch *batch, const struct stage *stage)
{
	const size_t compiled_with = job->parts.count;
	struct error err;
	int ret = compilation_finish(&job->compilation, batch->compiler, job->script, &err);

	if (!ret)
		ret = add_named_modules(job, batch, &err);
	if (!ret && job->parts.count > compiled_with) {
		compilation_free(&job->compilation);
		job_start(job, batch, stage);
		return;
	}
	if (!ret)
		ret = judge_script(job->script, &job->compilation, batch->kernel, batch->baseline,
				   &job->named, job->verdict, &err);
	job_end(job, ret, &err);
}

static void run_jobs(const struct batch *batch, const struct stage *stage, struct job *jobs,
		     size_t count)
{
	struct workspace *workspace = &batch->compiler->workspace;
	size_t next = 0;

	for (;;) {
		const struct child *ended;

		for (struct job *job = jobs; job < jobs + count; job++) {
			for (; !job->script && next < batch->count; next++) {
				job->script = &batch->scripts[next];
				job->verdict = &batch->verdicts[next];
				job_start(job, batch, stage);
			}
		}
		if (!workspace->children.count)
			return;
		ended = workspace_wait(workspace);
		for (struct job *job = jobs; job < jobs + count; job++) {
			if (&job->compilation.dtrace == ended) {
				job_handle_exit(job, batch, stage);
				break;
			}
		}
	}
}

int batch_run(const struct batch *batch, struct error *err)
{
	const size_t count = batch->jobs < batch->count ? batch->jobs : batch->count;
	auto_free struct job *jobs = calloc(count + 1, sizeof(*jobs));
	auto_vector part_list common = { 0 };
	struct stage stage = { 0 };
	struct kernel *kernel = batch->kernel;
	int ret;

	if (!jobs)
		return fail_memory(err, kernel->release);
	/* Without its symbols, DTrace could not even compile its own library. */
	if (!kernel->is_running && kernel->vmlinux.gap) {
		for (size_t i = 0; i < batch->count; i++)
			verdict_add(
				&batch->verdicts[i], FINDING_NOT_JUDGED, "symbols",
				"the whole script, since the kernel's symbols cannot be read: %s",
				kernel->vmlinux.gap);
		return 0;
	}
	/* This may take long, so it comes before the workspace holds signals back. */
	ret = kernel_gather(kernel, &(name_list){ 0 }, &common, err);
	if (!ret)
		ret = workspace_open(&batch->compiler->workspace, err);
	if (!ret)
		ret = stage_open(&stage, kernel, &batch->compiler->workspace, batch->cache_dir,
				 err);
	if (!ret)
		run_jobs(batch, &stage, jobs, count);
	stage_close(&stage);
	workspace_close(&batch->compiler->workspace);
	return ret;
}
