// SPDX-License-Identifier: MIT
#include "tools/print/start.h"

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
	return trial->dtrace && trial->result != TRIAL_TAKEN && geteuid() ? START_UNKNOWN :
									    START_FAILS;
}

/* The library has a directory for each range of kernels, and BPF code beside them. */
static void print_way_round(const char *file)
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

void start_print(const struct trial *trial, const char *label)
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
	else if (trial->is_shadowed)
		print_line("%-11s without the cache: PATH leads to %s, and not to our launcher",
			   label, trial->dtrace);
	else if (trial->result == TRIAL_TAKEN)
		print_line("%-11s without the cache, until 'dtrace-cache enable' is run", label);
	else
		print_line("%-11s without the cache: %s", label, trial->why_not.text);
	if (trial_blames_library(trial, file))
		print_way_round(file);
}

static const char *yes_or_no(bool yes)
{
	return yes ? "yes" : "no";
}

void start_print_coverage(const struct trial *trial, const struct ways *ways,
			  const struct sudo_answer *sudo)
{
	static const char *const verdicts[] = {
		[SUDO_ABSENT] = "not installed",
		[SUDO_UNKNOWN] = "unknown",
		[SUDO_COVERED] = "yes",
		[SUDO_LEFT_OUT] = "no",
	};

	if (!trial->dtrace) {
		print_line("dtrace:     %s", trial->why_not.text);
		return;
	}
	if (trial->result == TRIAL_UNCHECKED)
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
		print_line("dtrace:     %s takes the cache only under 'dtrace-cache exec'%s",
			   trial->dtrace,
			   trial->is_shadowed ? "" : ", until 'dtrace-cache enable' is run");
	print_line("covered:    by name: %s; by sudo: %s; by systemd: %s; by full path or #!: %s",
		   yes_or_no(ways->by_name), verdicts[sudo->verdict],
		   yes_or_no(ways->by_system_path), yes_or_no(ways->by_full_path));
	if (sudo->verdict == SUDO_LEFT_OUT)
		print_line("sudo:       %s; 'dtrace-cache enable' says what to do",
			   sudo->detail.text);
	else if (sudo->verdict != SUDO_ABSENT)
		print_line("sudo:       %s", sudo->detail.text);
}

void start_to_json(json_object *document, const struct trial *trial, const struct ways *ways,
		   const struct sudo_answer *sudo)
{
	static const char *const starts[] = { [START_ON_CACHE] = "on-cache",
					      [START_WITHOUT_CACHE] = "without-cache",
					      [START_FAILS] = "fails",
					      [START_UNKNOWN] = "unknown" };
	json_object *part = json_add_object(document, "dtrace");
	char file[PATH_MAX];

	json_add_text(part, "path", trial->dtrace);
	json_add_flag(part, "linked", ways->by_name);
	json_add_flag(part, "checked", trial->result != TRIAL_UNCHECKED);
	json_add_flag(part, "takes_cache", trial->result == TRIAL_TAKEN);
	json_add_text(part, "reason", trial->result == TRIAL_TAKEN ? NULL : trial->why_not.text);
	json_add_text(part, "start", starts[start_judge(trial)]);
	json_add_text(part, "error", trial->compiled ? NULL : trial->failure.text);
	json_add_text(part, "unfit_library_file", trial_blames_library(trial, file) ? file : NULL);
	part = json_add_object(document, "covered");
	json_add_flag(part, "by_name", ways->by_name);
	json_add_flag(part, "by_system_path", ways->by_system_path);
	json_add_flag(part, "by_full_path", ways->by_full_path);

	/* It stands apart, since scripts may ask whether all of "covered" is true. */
	part = json_add_object(document, "sudo");
	if (sudo->verdict == SUDO_COVERED || sudo->verdict == SUDO_LEFT_OUT)
		json_add_flag(part, "covered", sudo->verdict == SUDO_COVERED);
	else
		json_add_text(part, "covered", NULL);
	json_add_text(part, "reason", sudo->detail.text);
}
