// SPDX-License-Identifier: MIT
#include "tools/enable/start.h"

#include <ctype.h>
#include <string.h>

#include "tools/cli/output.h"

#define LIBRARY_COPY "/var/lib/dtrace-library"
#define SAFE_IN_A_COMMAND "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._+-"

enum start start_judge(const struct trial *trial)
{
	if (trial->compiled && trial->is_covered && trial->result == TRIAL_TAKEN)
		return START_ON_CACHE;
	if (trial->compiled)
		return trial->is_hidden ? START_UNKNOWN : START_WITHOUT_CACHE;
	if (!trial->dtrace || trial->is_unloadable || trial->result == TRIAL_TAKEN)
		return START_FAILS;
	return geteuid() ? START_UNKNOWN : START_FAILS;
}

static const char *why_without_cache(const struct trial *trial, const struct front *front)
{
	if (trial->result != TRIAL_TAKEN)
		return trial->why_not.text;
	/* A second start has shown that it would take the cache, if only it loaded the adapter. */
	if (front->state == FRONT_DISABLED)
		return "'dtrace-cache enable' has not been run";
	if (front->state == FRONT_PASSED_OVER)
		return front->why.text;
	if (front->has_harmed)
		return "DTrace failed with the front, so that was taken out";
	if (front->state == FRONT_UNFIT)
		return "the front does not fit";
	return "it does not load the adapter through the front";
}

/* The library has a directory for each range of kernels, and BPF code beside them. */
static void print_workaround(const char *file)
{
	const char *name = basename(file);
	const char *range = name > file ? memrchr(file, '/', name - file - 1) : NULL;
	const int top = range ? (int)(range - file) : 0;

	print_line("way round:  %s does not fit this kernel. Until it is mended, have DTrace use a "
		   "D library without it. Only scripts that need that file will then fail.",
		   file);
	if (!range || !isdigit((unsigned char)range[1]) || *file != '/' ||
	    file[strspn(file, SAFE_IN_A_COMMAND)])
		return;
	if (strncmp(file, LIBRARY_COPY "/", strlen(LIBRARY_COPY "/")) != 0)
		print_line("            mkdir -p " LIBRARY_COPY
			   " && cp -rL %.*s/[0-9]* %.*s/*.o " LIBRARY_COPY,
			   top, file, top, file);
	print_line("            rm " LIBRARY_COPY "%s", range);
	print_line("            export DTRACE_OPT_SYSLIBDIR=" LIBRARY_COPY);
}

void start_print(const struct trial *trial, const struct front *front, const char *label)
{
	const enum start start = start_judge(trial);
	char file[PATH_MAX];

	if (start == START_UNKNOWN && trial->compiled)
		print_line(
			"%-11s unknown: dtrace works, but is a wrapper that hides what it starts",
			label);
	else if (start == START_UNKNOWN)
		print_line("%-11s unknown, since only root can try dtrace", label);
	else if (start == START_FAILS)
		print_line("%-11s fails: %s", label, trial->failure.text);
	else
		print_line("%-11s without the cache: %s", label, why_without_cache(trial, front));
	if (trial_blames_library(trial, file))
		print_workaround(file);
}

void start_print_enabled(const struct showing *showing, const struct front *front)
{
	const struct trial *trial = &showing->trial;

	if (start_judge(trial) == START_ON_CACHE)
		print_line("%s now takes the cache.", trial->dtrace);
	else if (front->state == FRONT_PASSED_OVER)
		print_line("Left out: %s. Use 'dtrace-cache exec'.", front->why.text);
	else if (front->state == FRONT_WAITING && !trial->compiled)
		print_line("Enabled, but not tried: no libdtrace is installed yet.");
	else if (!showing->was_tried)
		print_line("Enabled, but not tried: no dtrace is installed yet.");
	else if (showing->has_failed && !trial->compiled)
		print_line("Enabled, but not tried, since DTrace fails without us too: %s",
			   showing->failure.text);
	else if (!trial->dtrace)
		print_line("Enabled, and DTrace starts. It was only asked for its version.");
	else if (trial->is_hidden)
		print_line("Enabled, and %s works. It is a wrapper that hides whether it takes the "
			   "cache.",
			   trial->dtrace);
	else
		print_line("Enabled, but %s runs without the cache: %s", trial->dtrace,
			   why_without_cache(trial, front));
}

void start_print_coverage(const struct trial *trial, const struct front *front)
{
	if (front->state == FRONT_UNFIT)
		print_line("front:      " FRONT_DIR " does not fit: %s; run 'dtrace-cache enable'",
			   front->why.text);
	else if (front->state == FRONT_IN_PLACE)
		print_line("front:      in place, before %s", front->real);
	else if (front->state == FRONT_WAITING)
		print_line("front:      in place, but no libdtrace is installed");
	else if (front->state == FRONT_PASSED_OVER)
		print_line("front:      passed over: %s", front->why.text);
	if (!trial->dtrace)
		print_line("dtrace:     %s", trial->why_not.text);
	else if (trial->result == TRIAL_UNCHECKED)
		print_line("dtrace:     could not check %s%s: %s", trial->dtrace,
			   geteuid() ? " without root" : "", trial->why_not.text);
	else if (trial->result == TRIAL_DECLINED)
		print_line("dtrace:     %s does not take the cache: %s", trial->dtrace,
			   trial->why_not.text);
	else if (trial->is_covered && !trial->compiled)
		print_line("dtrace:     %s gets our types, but compiles nothing", trial->dtrace);
	else if (trial->is_covered)
		print_line("dtrace:     %s takes the cache", trial->dtrace);
	else
		print_line("dtrace:     %s takes the cache only under 'dtrace-cache exec'",
			   trial->dtrace);
}

void start_to_json(json_object *document, const struct trial *trial, const struct front *front)
{
	static const char *const states[] = { [FRONT_DISABLED] = "disabled",
					      [FRONT_WAITING] = "waiting",
					      [FRONT_IN_PLACE] = "in-place",
					      [FRONT_PASSED_OVER] = "passed-over",
					      [FRONT_UNFIT] = "unfit" };
	static const char *const starts[] = { [START_ON_CACHE] = "on-cache",
					      [START_WITHOUT_CACHE] = "without-cache",
					      [START_FAILS] = "fails",
					      [START_UNKNOWN] = "unknown" };
	json_object *part = json_add_object(document, "dtrace");
	/* A start that takes the adapter only under `exec` has passed the front by. */
	const bool is_covered = front->state == FRONT_IN_PLACE &&
				(trial->is_covered || trial->result != TRIAL_TAKEN);
	char file[PATH_MAX];

	json_add_text(part, "path", trial->dtrace);
	json_add_flag(part, "checked", trial->result != TRIAL_UNCHECKED);
	json_add_flag(part, "takes_cache", trial->result == TRIAL_TAKEN);
	json_add_text(part, "reason", trial->result == TRIAL_TAKEN ? NULL : trial->why_not.text);
	json_add_text(part, "start", starts[start_judge(trial)]);
	json_add_text(part, "error", trial->compiled ? NULL : trial->failure.text);
	json_add_text(part, "unfit_library_file", trial_blames_library(trial, file) ? file : NULL);
	part = json_add_object(document, "covered");
	json_add_flag(part, "by_name", is_covered || trial->is_covered);
	json_add_flag(part, "by_system_path", is_covered);
	json_add_flag(part, "by_full_path", is_covered);
	part = json_add_object(document, "front");
	json_add_text(part, "state", states[front->state]);
	json_add_text(part, "reason", front->state >= FRONT_PASSED_OVER ? front->why.text : NULL);
}
