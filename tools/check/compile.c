// SPDX-License-Identifier: MIT
#include "tools/check/compile.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "tools/launch/launch.h"
#include "tools/launch/programs.h"

#define ERROR_START "dtrace: "
#define CANNOT_SEE "%s: check cannot see into this DTrace: %s"
#define SCRIPT_FAILED "failed to compile script "
#define PROGRAM_FAILED "invalid probe specifier "

const struct report *compilation_find(const struct compilation *compilation, enum report_kind kind,
				      const char *text, bool in_library)
{
	for_each(report, &compilation->reports) {
		if (report->kind == kind && report->in_library == in_library &&
		    (!text || strcmp(report->text, text) == 0))
			return report;
	}
	return NULL;
}

void compilation_free(struct compilation *compilation)
{
	vector_free(&compilation->reports);
}

static int read_reports(int fd, struct compilation *out)
{
	struct report report;
	int ret = 0;

	while (TEMP_FAILURE_RETRY(recv(fd, &report, sizeof(report), 0)) == sizeof(report)) {
		report.text[sizeof(report.text) - 1] = '\0';
		if (report.kind == REPORT_MISSING_MEMBER)
			out->last_missing_member = report;
		else if (!compilation_find(out, report.kind, report.text, report.in_library))
			ret = ret ?: vector_push(&out->reports, report);
	}
	return ret;
}

/* Gives DTrace's exit status as from waitpid(), and all that it has printed as a string. */
static int run(const char *dtrace, char *const *argv, struct compilation *out, int *status,
	       struct blob *printed, struct error *err)
{
	auto_close int output = memfd_create("dtrace's output", MFD_CLOEXEC);
	auto_close int reports = -1;
	pid_t pid;
	int ret;

	if (output < 0)
		return fail_errno(err, "cannot run %s", dtrace);
	reports = launch_reporting(dtrace, argv, output, &pid, err);
	if (reports < 0)
		return reports;
	ret = read_reports(reports, out);
	TEMP_FAILURE_RETRY(waitpid(pid, status, 0));
	if (ret)
		return fail_memory(err, dtrace);
	ret = file_read(output, "the output of DTrace", LIMIT_UNPACKED_SIZE, printed, err);
	if (!ret && blob_append(printed, "", 1))
		return fail_memory(err, dtrace);
	return ret;
}

static bool skip(const char **text, const char *start)
{
	if (strncmp(*text, start, strlen(start)) != 0)
		return false;
	*text += strlen(start);
	return true;
}

/* DTrace's error is the last thing that it prints, and may take several lines. */
static const char *find_error(const char *printed)
{
	const char *found = skip(&printed, ERROR_START) ? printed : NULL;

	while ((printed = strstr(printed, "\n" ERROR_START)))
		found = printed += strlen("\n" ERROR_START);
	return found;
}

static void set_as_one_line(struct error *out, const char *text)
{
	char *to = out->text;

	for (; *text && to < out->text + sizeof(out->text) - 1; text++) {
		if (!isspace((unsigned char)*text))
			*to++ = *text;
		else if (text[1] && !isspace((unsigned char)text[1]))
			*to++ = ' ';
	}
	*to = '\0';
}

/*
 * Takes apart such as `[D_SYNTAX] "io.d", line 3: syntax error`, of which any part may be absent.
 */
static void read_error(const char *text, struct compilation *out)
{
	const char *end = strstr(text, "] ");
	char *after;

	if (end && skip(&text, "[")) {
		snprintf(out->tag, sizeof(out->tag), "%.*s", (int)(end - text), text);
		text = end + strlen("] ");
	}
	end = strstr(text, "\", ");
	if (end && skip(&text, "\"")) {
		snprintf(out->file, sizeof(out->file), "%.*s", (int)(end - text), text);
		text = end + strlen("\", ");
	}
	if (skip(&text, "line ")) {
		out->line = strtoul(text, &after, 10);
		text = after + strspn(after, ": ");
	}
	set_as_one_line(&out->message, text);
}

/* The preprocessor has said what is wrong before DTrace says that it has failed. */
static void add_preprocessor_error(const char *printed, const char *error, struct compilation *out)
{
	const char *cause = strstr(printed, "error: ");

	if (!*out->tag && cause && cause < error)
		error_set(&out->message, "%s: %.*s", out->message.text, (int)strcspn(cause, "\n"),
			  cause);
}

static int read_verdict(const char *dtrace, const struct script *script, int status,
			const char *printed, struct compilation *out, struct error *err)
{
	const struct report *obstacle = compilation_find(out, REPORT_OUT_OF_REACH, NULL, false);
	const char *error = find_error(printed), *text = error;

	if (obstacle)
		return fail(err, ENOTSUP, CANNOT_SEE, dtrace, obstacle->text);
	/* A wrapper may hide the exit status. */
	if (error && (skip(&text, SCRIPT_FAILED) || skip(&text, PROGRAM_FAILED))) {
		snprintf(out->file, sizeof(out->file), "%s", script->path);
		read_error(skip(&text, script->path) && skip(&text, ": ") ? text : error, out);
		add_preprocessor_error(printed, error, out);
		return 0;
	}
	out->succeeded = status == 0;
	if (out->succeeded)
		return 0;
	set_as_one_line(err, error ?: printed);
	if (WIFSIGNALED(status))
		return fail(err, EIO, "%s: %s has crashed on it (%s)%s%s", script->path, dtrace,
			    strsignal(WTERMSIG(status)), *err->text ? ": " : "", err->text);
	return fail(err, EIO, "%s: %s%s", dtrace, err->text,
		    geteuid() ? " (check needs root, as DTrace does to compile)" : "");
}

static int set_or_unset(const char *variable, const char *value)
{
	return value ? setenv(variable, value, 1) : unsetenv(variable);
}

int compile(const char *dtrace, const struct script *script, const char *release, const char *btf,
	    struct compilation *out, struct error *err)
{
	auto_free char **argv = calloc(script->arguments.count + 4, sizeof(*argv));
	auto_blob struct blob printed = { 0 };
	int status = 0, ret;

	compilation_free(out);
	*out = (struct compilation){ 0 };
	/* The tree of the running kernel's modules may hold a vmlinux.ctfa, which would win. */
	if (setenv(EXAMINE_VARIABLE, release ?: "", 1) || set_or_unset("DTRACE_OPT_BTFPATH", btf) ||
	    set_or_unset("DTRACE_OPT_MODPATH", btf) || unsetenv("DTRACE_OPT_CTFPATH") || !argv)
		return fail_memory(err, dtrace);
	argv[0] = "dtrace";
	argv[1] = "-eZ";
	argv[2] = "-xerrtags";
	memcpy(argv + 3, script->arguments.items, script->arguments.count * sizeof(*argv));
	ret = run(dtrace, argv, out, &status, &printed, err);
	return ret ?: read_verdict(dtrace, script, status, (const char *)printed.data, out, err);
}

int compile_prepare(const char *cache_dir, bool cache_is_off, char **dtrace, struct error *err)
{
	cleanup(compilation_free) struct compilation version = { 0 };
	auto_blob struct blob printed = { 0 };
	char *const argv[] = { "dtrace", "-V", NULL };
	int status, ret;

	*dtrace = programs_find_dtrace();
	if (!*dtrace)
		return fail(err, ENOENT, "check needs DTrace, which is not installed");
	/* The adapter sees members only in its own types, which need no store. */
	if (cache_is_off && setenv("DTRACE_CACHE", "on", 1))
		return fail_memory(err, *dtrace);
	ret = launch_prepare(cache_is_off ? NO_STORE : cache_dir, err);
	ret = ret ?: run(*dtrace, argv, &version, &status, &printed, err);
	if (!ret && !compilation_find(&version, REPORT_PRESENT, NULL, false))
		return fail(err, ENOTSUP, CANNOT_SEE, *dtrace,
			    programs_why_out_of_reach(*dtrace) ?:
				    "it may be a wrapper that clears its environment");
	return ret;
}
