// SPDX-License-Identifier: MIT
#include "tools/enable/measure.h"

#include "cache/upkeep/notebook.h"
#include "libdtrace/adapter/protocol.h"
#include "tools/cli/contains.h"
#include "tools/enable/launch.h"
#include "tools/entries/running.h"

#define FBT_LINE "fbt::vfs_read:entry { trace(((struct file *)arg0)->f_flags); }"
#define TIME_LIMIT_SECONDS 600

/* The times of one side's runs. */
struct samples {
	int64_t to_compiled[MEASURED_RUNS], to_end[MEASURED_RUNS];
};

int measurement_prepare(struct measurement *out, struct error *err)
{
	const char *preload = getenv("LD_PRELOAD");
	struct trial *trial = &out->trial;

	out->own_preload = preload ? xstrdup(preload) : NULL;
	runner_set_variable("DTRACE_CACHE", "on");
	trial_run_plain(trial);
	trial_explain(trial, NULL);
	if (!trial->compiled)
		return fail(err, EIO, "%s", trial->failure.text);
	if (trial->result != TRIAL_TAKEN && !trial_has_own_types(trial))
		return fail(err, ENOTSUP, "%s cannot be given the cache: %s", trial->dtrace,
			    trial->why_not.text);
	return launch_prepare(NULL, NULL, err);
}

/* Returns -EINVAL if DTrace has refused the line. */
static int time_one(const struct measurement *m, struct workspace *workspace,
		    const struct variable *variables, struct samples *out, int run,
		    struct error *err)
{
	char *const arguments[] = { "dtrace", "-Se", "-n", (char *)m->line, NULL };
	const struct command command = { m->trial.dtrace, arguments, variables,
					 .seconds = TIME_LIMIT_SECONDS, .in_new_session = true };
	cleanup(child_free) struct child dtrace = { 0 };
	const int64_t start = child_clock();
	int ret = workspace_start(workspace, &command, &dtrace, err);

	if (ret)
		return ret;
	while (!child_has_printed(&dtrace, SAYS_COMPILED) && !child_is_due(&dtrace))
		workspace_pause(workspace, 1);
	out->to_compiled[run] = child_clock() - start;
	workspace_wait(workspace);
	out->to_end[run] = child_clock() - start;
	ret = child_finish(&dtrace, err);
	if (ret)
		return ret;
	if (dtrace.timed_out)
		return fail(err, ETIMEDOUT, "%s did not end in %d seconds", dtrace.program,
			    TIME_LIMIT_SECONDS);
	if (dtrace.status == 0 && contains_text(&dtrace.printed, SAYS_COMPILED))
		return 0;
	trial_read_failure(&dtrace, err);
	return contains_text(&dtrace.printed, SAYS_REFUSED) ? -EINVAL : -EIO;
}

static int time_alone(const struct measurement *m, struct workspace *workspace, struct samples *out,
		      int run, struct error *err)
{
	const struct variable off[] = { { "DTRACE_CACHE", "off" },
					{ "LD_PRELOAD", m->own_preload },
					{ 0 } };

	return time_one(m, workspace, off, out, run, err);
}

static int time_with_cache(const struct measurement *m, struct workspace *workspace,
			   struct samples *out, int run, struct error *err)
{
	const struct variable temporary[] = { { EXEC_DIR_VARIABLE, workspace->dir },
					      { NOTEBOOK_VARIABLE, NO_STORE },
					      { 0 } };

	return time_one(m, workspace, temporary, out, run, err);
}

/* DTrace alone decides whether there is an fbt probe. That is its first run too. */
static int choose_line(struct measurement *m, struct workspace *workspace, struct samples *alone,
		       struct error *err)
{
	const char *reason;
	int ret;

	m->line = FBT_LINE;
	ret = time_alone(m, workspace, alone, 0, err);
	if (ret != -EINVAL)
		return ret;
	/* DTrace repeats the line before it gives its reason. */
	reason = strstr(err->text, FBT_LINE ": ");
	error_set(&m->no_fbt, "%s", reason ? reason + strlen(FBT_LINE ": ") : err->text);
	m->line = TRIAL_LINE;
	return time_alone(m, workspace, alone, 0, err);
}

static int fill_store(struct measurement *m, const char *dir, struct error *err)
{
	cleanup(context_free) struct context context = { 0 };
	struct error why_not;
	int ret = context_init(&context, dir, &silent_log, err);

	if (!ret && !trial_has_own_types(&m->trial))
		ret = running_store_types(&context, err);
	if (!ret && !*m->no_fbt.text && running_store_functions(&context, &why_not))
		m->no_pieces = why_not;
	return ret;
}

static int compare_times(const void *left, const void *right)
{
	const int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;

	return (a > b) - (a < b);
}

static int64_t median(int64_t times[MEASURED_RUNS])
{
	qsort(times, MEASURED_RUNS, sizeof(*times), compare_times);
	return times[MEASURED_RUNS / 2];
}

int measurement_run(struct measurement *m, struct error *err)
{
	cleanup(workspace_close) struct workspace workspace = { 0 };
	struct samples with_cache = { 0 }, alone = { 0 };
	int ret = workspace_open(&workspace, err);

	if (!ret)
		ret = choose_line(m, &workspace, &alone, err);
	if (!ret)
		ret = fill_store(m, workspace.dir, err);
	for (int run = 0; !ret && run < MEASURED_RUNS; run++) {
		if (run > 0)
			ret = time_alone(m, &workspace, &alone, run, err);
		if (!ret)
			ret = time_with_cache(m, &workspace, &with_cache, run, err);
	}
	m->with_cache =
		(struct timing){ median(with_cache.to_compiled), median(with_cache.to_end) };
	m->alone = (struct timing){ median(alone.to_compiled), median(alone.to_end) };
	return ret;
}

void measurement_free(struct measurement *measurement)
{
	free(measurement->trial.dtrace);
	free(measurement->own_preload);
}
