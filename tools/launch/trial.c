// SPDX-License-Identifier: MIT
#include "tools/launch/trial.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "libdtrace/adapter/protocol.h"
#include "tools/launch/launch.h"
#include "tools/launch/programs.h"

#define TIME_LIMIT_SECONDS 120
#define GRACE_MS 500
#define PAUSE_MS 10
#define PROGRAM "BEGIN { trace(sizeof(struct task_struct)); }"

/* What DTrace says once it has compiled the program under -S, or has failed to. */
#define COMPILED "Disassembly of"
#define REFUSED "invalid probe specifier"

static bool has_said(int output, const char *words)
{
	auto_blob struct blob text = { 0 };
	struct error unused;

	return file_read(output, "its output", MIB, &text, &unused) == 0 && text.size &&
	       memmem(text.data, text.size, words, strlen(words));
}

/*
 * Returns false if the process had to be killed. Without us DTrace takes seconds to end, so it is
 * not waited for long after it has given its verdict.
 */
static bool wait_for(pid_t pid, int output, int *status)
{
	for (int left = TIME_LIMIT_SECONDS * 1000; left > 0; left -= PAUSE_MS) {
		if (waitpid(pid, status, WNOHANG))
			return true;
		if (left > GRACE_MS && (has_said(output, COMPILED) || has_said(output, REFUSED)))
			left = GRACE_MS;
		usleep(PAUSE_MS * 1000);
	}
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
	return false;
}

/* Returns false if the adapter has sent nothing, and so was not in a program with libdtrace. */
static bool read_reports(int fd, struct trial *out)
{
	struct report report;
	bool any = false;

	while (recv(fd, &report, sizeof(report), MSG_DONTWAIT) == sizeof(report)) {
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

/* DTrace's own error starts with its name. Debugging may have been asked to follow it. */
static void find_last_words(int output, struct error *words)
{
	char text[4096] = "";
	const off_t size = lseek(output, 0, SEEK_END), room = sizeof(text) - 1;
	char *rest = pread(output, text, room, size > room ? size - room : 0) > 0 ? text : NULL;
	const char *last = "", *last_error = NULL;

	for (const char *line; (line = strsep(&rest, "\n"));) {
		if (*line)
			last = line;
		if (strncmp(line, "dtrace: ", strlen("dtrace: ")) == 0)
			last_error = line;
	}
	error_set(words, "%s", last_error ?: last);
}

static void describe_failure(int status, const char *program, struct error *words)
{
	if (WIFSIGNALED(status))
		error_set(words, "%s: %s", program, strsignal(WTERMSIG(status)));
	else if (!*words->text)
		error_set(words, "%s ended with status %d", program, WEXITSTATUS(status));
}

/* Returns true if the adapter was there. */
static bool run(const char *program, struct trial *out)
{
	auto_close int output = memfd_create("dtrace's output", MFD_CLOEXEC);
	char *const argv[] = { "dtrace", "-Se", "-n", PROGRAM, NULL };
	auto_close int ours = -1;
	bool ended, refused, had_adapter;
	int status = 0;
	pid_t pid = 0;

	ours = output < 0 ? fail_errno(&out->failure, "cannot run %s", program) :
			    launch_reporting(program, argv, output, &pid, &out->failure);
	if (ours < 0) {
		out->why_not = out->failure;
		out->result = TRIAL_UNCHECKED;
		return false;
	}
	ended = wait_for(pid, output, &status);
	find_last_words(output, &out->failure);
	/* A wrapper may hide the exit status. */
	refused = has_said(output, REFUSED);
	out->compiled = !refused && (ended ? status == 0 : has_said(output, COMPILED));
	error_set(&out->why_not, "it did not ask for kernel types%s%s",
		  *out->failure.text ? "; it said: " : "", out->failure.text);
	had_adapter = read_reports(ours, out);
	out->is_unloadable = ended && WIFEXITED(status) && WEXITSTATUS(status) == EXIT_NOT_FOUND;
	if (ended)
		describe_failure(status, program, &out->failure);
	else if (!refused)
		error_set(&out->failure, "%s did not end in %d seconds", program,
			  TIME_LIMIT_SECONDS);
	return had_adapter;
}

void trial_run_plain(struct trial *out)
{
	*out = (struct trial){ .dtrace = programs_find_dtrace() };
	if (!out->dtrace) {
		error_set(&out->why_not, "no dtrace is on PATH or in /usr/sbin");
		error_set(&out->failure, "DTrace is not installed");
		return;
	}
	setenv(EXEC_DIR_VARIABLE, NO_STORE, 1);
	out->is_covered = run(out->dtrace, out);
}

void trial_run(struct trial *out, const char *off_by)
{
	struct error unloadable;
	const char *obstacle;
	bool is_loadable;

	trial_run_plain(out);
	if (!out->dtrace || out->result == TRIAL_TAKEN)
		return;

	obstacle = programs_why_out_of_reach(out->dtrace);
	if (obstacle) {
		out->result = TRIAL_DECLINED;
		error_set(&out->why_not, "the adapter cannot reach this DTrace: %s", obstacle);
		return;
	}
	is_loadable = launch_prepare(NULL, NULL, &unloadable) == 0;
	if (!out->is_covered && !off_by && is_loadable) {
		struct trial preloaded = { 0 };

		out->is_hidden = !run(out->dtrace, &preloaded);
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

/* The program is on the command line, so any file that DTrace names is one of its library. */
bool trial_blames_library(const struct trial *trial, char file[PATH_MAX])
{
	const char *text = trial->failure.text, *end = strstr(text, ".d\", line ");
	const char *quote = end ? memrchr(text, '"', end - text) : NULL;

	if (trial->compiled || !quote)
		return false;
	snprintf(file, PATH_MAX, "%.*s.d", (int)(end - quote - 1), quote + 1);
	return true;
}
