// SPDX-License-Identifier: MIT
#include "tools/enable/start.h"

#include <string.h>

#include "libdtrace/adapter/protocol.h"
#include "tools/cli/output.h"

enum start start_judge(const struct trial *trial)
{
	if (trial->compiled && trial->is_covered && trial->result == TRIAL_TAKEN)
		return START_ON_CACHE;
	if (trial->compiled && trial->is_covered && trial_has_own_types(trial))
		return START_FUNCTIONS_ONLY;
	if (trial->compiled)
		return trial->is_hidden ? START_UNKNOWN : START_WITHOUT_CACHE;
	if (!trial->dtrace || trial->is_unloadable || trial->result == TRIAL_TAKEN)
		return START_FAILS;
	return geteuid() ? START_UNKNOWN : START_FAILS;
}

static const char *why_without_cache(const struct trial *trial, const struct front *front)
{
	if (trial->result != TRIAL_TAKEN && !trial_has_own_types(trial))
		return trial->why_not.text;
	/* A second start has shown that it would take the cache, if only it loaded the adapter. */
	if (front->state == FRONT_DISABLED)
		return "it is disabled; 'dtrace-cache enable' turns it on";
	if (front->state == FRONT_PASSED_OVER)
		return front->why.text;
	if (front->has_harmed)
		return "DTrace failed with the front, so that was taken out";
	if (front->state == FRONT_UNFIT)
		return "the front does not fit";
	return "it does not load the adapter through the front";
}

/* The trial's line names no file and no member, so such an error is one of DTrace's D library. */
static bool lacks_member(const char *error, char file[PATH_MAX])
{
	const char *end = strstr(error, ".d\", line ");
	const char *quote = end ? memrchr(error, '"', end - error) : NULL;

	if (!quote || !strstr(end, " is not a member of "))
		return false;
	snprintf(file, PATH_MAX, "%.*s.d", (int)(end - quote - 1), quote + 1);
	return true;
}

void start_find_cause(const struct trial *trial, const char *no_types, struct cause *out)
{
	if (trial->compiled || !strstr(trial->failure.text, SAYS_REFUSED))
		return;
	if (trial->needs_cache)
		error_set(&out->words,
			  "DTrace's own conversion of the types; with the cache it compiles");
	else if (no_types && !trial_has_own_types(trial) && !getenv("DTRACE_OPT_CTFPATH"))
		error_set(&out->words, "%s", no_types);
	else if (trial->result == TRIAL_TAKEN &&
		 lacks_member(trial->failure.text, out->library_file))
		error_set(&out->words,
			  "%s, a file of DTrace's D library, uses a member that this kernel lacks; "
			  "for a workaround, see \"When DTrace fails\" in " DTCACHE_DOCDIR
			  "/docs/administration.md",
			  basename(out->library_file));
}

void start_print(const struct trial *trial, const struct front *front, const struct cause *cause,
		 const char *label)
{
	const enum start start = start_judge(trial);

	if (start == START_UNKNOWN && trial->compiled)
		print_line(
			"%-11s unknown: dtrace works, but is a wrapper that hides what it starts",
			label);
	else if (start == START_UNKNOWN)
		print_line("%-11s unknown, since only root can try dtrace", label);
	else if (start == START_FAILS)
		print_line("%-11s fails: %s", label, trial->failure.text);
	else if (start == START_FUNCTIONS_ONLY)
		print_line("%-11s functions only: " OWN_TYPES_REASON
			   ", so the types are left to DTrace",
			   label);
	else
		print_line("%-11s without the cache: %s", label, why_without_cache(trial, front));
	if (*cause->words.text)
		print_line("cause:      %s", cause->words.text);
}

void start_print_enabled(const struct showing *showing, const struct front *front)
{
	const struct trial *trial = &showing->trial;

	if (start_judge(trial) == START_ON_CACHE)
		print_line("%s now takes the cache.", trial->dtrace);
	else if (start_judge(trial) == START_FUNCTIONS_ONLY)
		print_line("%s now takes the list of traceable functions from the cache. The types "
			   "are left to DTrace, since " OWN_TYPES_REASON ".",
			   trial->dtrace);
	else if (front->state == FRONT_PASSED_OVER)
		print_line("The cache is bypassed: %s. Use 'dtrace-cache exec'.", front->why.text);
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
		print_line("front:      bypassed: %s", front->why.text);
	else
		print_line("front:      disabled");
	if (!trial->dtrace)
		print_line("dtrace:     %s", trial->why_not.text);
	else if (trial->result == TRIAL_UNCHECKED)
		print_line("dtrace:     could not check %s%s: %s", trial->dtrace,
			   geteuid() ? " without root" : "", trial->why_not.text);
	else if (trial->result == TRIAL_DECLINED && !trial_has_own_types(trial))
		print_line("dtrace:     %s does not take the cache: %s", trial->dtrace,
			   trial->why_not.text);
	else if (trial->is_covered && !trial->compiled)
		print_line("dtrace:     %s reaches the cache, but compiles nothing", trial->dtrace);
	else if (trial->is_covered)
		print_line("dtrace:     %s takes the cache", trial->dtrace);
	else
		print_line("dtrace:     %s takes the cache only under 'dtrace-cache exec'",
			   trial->dtrace);
}

void start_to_json(json_object *document, const struct trial *trial, const struct front *front,
		   const struct cause *cause)
{
	static const char *const states[] = { [FRONT_DISABLED] = "disabled",
					      [FRONT_WAITING] = "waiting",
					      [FRONT_IN_PLACE] = "in-place",
					      [FRONT_PASSED_OVER] = "passed-over",
					      [FRONT_UNFIT] = "unfit" };
	static const char *const starts[] = { [START_ON_CACHE] = "on-cache",
					      [START_FUNCTIONS_ONLY] = "functions-only",
					      [START_WITHOUT_CACHE] = "without-cache",
					      [START_FAILS] = "fails",
					      [START_UNKNOWN] = "unknown" };
	json_object *part = json_add_object(document, "dtrace");
	/* A start that takes the adapter only under `exec` has passed the front by. */
	const bool is_covered = front->state == FRONT_IN_PLACE &&
				(trial->is_covered || trial->result != TRIAL_TAKEN);

	json_add_text(part, "path", trial->dtrace);
	json_add_flag(part, "checked", trial->result != TRIAL_UNCHECKED);
	json_add_flag(part, "takes_cache", trial->result == TRIAL_TAKEN);
	json_add_text(part, "reason", trial->result == TRIAL_TAKEN ? NULL : trial->why_not.text);
	json_add_text(part, "start", starts[start_judge(trial)]);
	json_add_text(part, "error", trial->compiled ? NULL : trial->failure.text);
	json_add_text(part, "cause", *cause->words.text ? cause->words.text : NULL);
	json_add_text(part, "unfit_library_file",
		      *cause->library_file ? cause->library_file : NULL);
	part = json_add_object(document, "covered");
	json_add_flag(part, "by_name", is_covered || trial->is_covered);
	json_add_flag(part, "by_system_path", is_covered);
	json_add_flag(part, "by_full_path", is_covered);
	part = json_add_object(document, "front");
	json_add_text(part, "state", states[front->state]);
	json_add_text(part, "reason", front->state >= FRONT_PASSED_OVER ? front->why.text : NULL);
}
