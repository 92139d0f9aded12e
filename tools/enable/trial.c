// SPDX-License-Identifier: MIT
#include "tools/enable/trial.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>

#include "cache/upkeep/notebook.h"
#include "libdtrace/adapter/protocol.h"
#include "tools/cli/contains.h"
#include "tools/enable/launch.h"
#include "tools/enable/runner.h"

#define TIME_LIMIT_SECONDS 120
#define GRACE_MS 500
#define PAUSE_MS 10
#define TAIL_SIZE 4095 /* of the output, in which its error is sought */

/* The next child inherits @theirs, and finds its number in the environment. Sets errno. */
static bool open_report_pipe(int *ours, int *theirs)
{
	char value[48];
	struct stat st;
	int ends[2];

	if (pipe2(ends, O_NONBLOCK))
		return false;
	*ours = ends[0];
	*theirs = ends[1];
	if (fcntl(*ours, F_SETFD, FD_CLOEXEC) || fstat(*theirs, &st))
		return false;
	snprintf(value, sizeof(value), "%d:%ju", *theirs, (uintmax_t)st.st_ino);
	runner_set_variable(REPORT_VARIABLE, value);
	return true;
}

/* Without the cache DTrace takes seconds to exit, so it is killed soon after its verdict. */
static int wait_for(struct child *dtrace, struct error *err)
{
	while (!child_is_due(dtrace)) {
		if (child_has_printed(dtrace, SAYS_COMPILED) ||
		    child_has_printed(dtrace, SAYS_REFUSED))
			child_shorten_limit(dtrace, GRACE_MS);
		usleep(PAUSE_MS * 1000);
	}
	return child_finish(dtrace, err);
}

/* Returns false if the adapter has sent nothing, and so was not in a program with libdtrace. */
static bool read_reports(int fd, struct trial *out)
{
	struct report report;
	bool any = false;

	while (read(fd, &report, sizeof(report)) == sizeof(report)) {
		any = true;
		if (report.kind == REPORT_PRESENT) {
			out->result = TRIAL_UNCHECKED;
			continue;
		}
		out->result = report.kind == REPORT_TAKEN ? TRIAL_TAKEN : TRIAL_DECLINED;
		error_set(&out->why_not, "%.*s", (int)sizeof(report.text), report.text);
		break;
	}
	return any;
}

/* Gives DTrace's error, which debugging output may follow; or else its last line. */
static void find_last_words(const struct blob *printed, struct error *words)
{
	const char *tail = (const char *)printed->data, *line;

	if (printed->size > TAIL_SIZE)
		tail += printed->size - TAIL_SIZE;
	line = runner_last_error(tail);
	if (!line)
		line = runner_last_line(tail);
	error_set(words, "%.*s", (int)strcspn(line, "\n"), line);
}

void trial_read_failure(const struct child *dtrace, struct error *out)
{
	const int status = dtrace->status;

	find_last_words(&dtrace->printed, out);
	if (WIFSIGNALED(status))
		error_set(out, "%s: %s", dtrace->program, strsignal(WTERMSIG(status)));
	else if (!*out->text)
		error_set(out, "%s ended with status %d", dtrace->program, WEXITSTATUS(status));
}

/* Returns true if the adapter was there. */
static bool run(const char *program, struct trial *out)
{
	char *const arguments[] = { "dtrace", "-Se", "-n", TRIAL_LINE, NULL };
	/* The trial's DTrace stores and counts nothing. */
	const struct variable no_store[] = { { EXEC_DIR_VARIABLE, NO_STORE },
					     { NOTEBOOK_VARIABLE, NO_STORE },
					     { 0 } };
	cleanup(child_free) struct child dtrace = { 0 };
	auto_close int reports = -1, theirs = -1;
	const struct command command = { program, arguments, no_store,
					 .seconds = TIME_LIMIT_SECONDS };
	bool refused, had_adapter;
	const int ret = open_report_pipe(&reports, &theirs) ?
				child_start(&dtrace, &command, &out->failure) :
				fail_errno(&out->failure, "cannot run %s", program);

	close_descriptor(&theirs);
	if (ret || wait_for(&dtrace, &out->failure)) {
		out->why_not = out->failure;
		out->result = TRIAL_UNCHECKED;
		return false;
	}
	find_last_words(&dtrace.printed, &out->failure);
	error_set(&out->why_not, "it did not ask for kernel types%s%s",
		  *out->failure.text ? "; it said: " : "", out->failure.text);
	had_adapter = read_reports(reports, out);
	/* A wrapper may hide the exit status. */
	refused = contains_text(&dtrace.printed, SAYS_REFUSED);
	if (dtrace.timed_out) {
		out->compiled = !refused && contains_text(&dtrace.printed, SAYS_COMPILED);
		if (!refused)
			error_set(&out->failure, "%s did not end in %d seconds", program,
				  TIME_LIMIT_SECONDS);
	} else {
		out->compiled = !refused && dtrace.status == 0;
		out->is_unloadable =
			WIFEXITED(dtrace.status) && WEXITSTATUS(dtrace.status) == EXIT_NOT_FOUND;
		trial_read_failure(&dtrace, &out->failure);
	}
	return had_adapter;
}

void trial_run_plain(struct trial *out)
{
	*out = (struct trial){ .dtrace = runner_find_dtrace() };
	if (!out->dtrace) {
		error_set(&out->why_not, "no dtrace is on PATH or in /usr/sbin");
		error_set(&out->failure, "DTrace is not installed");
		return;
	}
	out->is_covered = run(out->dtrace, out);
}

void trial_explain(struct trial *out, const char *off_by)
{
	struct error unloadable;
	const char *obstacle;
	bool is_loadable;

	if (!out->dtrace || out->result == TRIAL_TAKEN)
		return;

	obstacle = runner_why_out_of_reach(out->dtrace);
	if (obstacle) {
		out->result = TRIAL_DECLINED;
		error_set(&out->why_not, "the adapter cannot reach this DTrace: %s", obstacle);
		return;
	}
	is_loadable = launch_prepare(NULL, NULL, &unloadable) == 0;
	if (!out->is_covered && !off_by && is_loadable) {
		struct trial preloaded = { 0 };

		out->is_hidden = !run(out->dtrace, &preloaded);
		out->needs_cache = preloaded.compiled && !out->compiled;
		out->result = preloaded.result;
		out->why_not = preloaded.why_not;
	}
	if (off_by)
		error_set(&out->why_not, "%s turns the cache off", off_by);
	else if (!is_loadable)
		out->why_not = unloadable;
	if (off_by || !is_loadable)
		out->result = TRIAL_DECLINED;
}

bool trial_has_own_types(const struct trial *trial)
{
	return trial->result == TRIAL_DECLINED &&
	       strcmp(trial->why_not.text, OWN_TYPES_REASON) == 0;
}
