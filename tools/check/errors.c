// SPDX-License-Identifier: MIT
/* Judges DTrace's own verdict, and names what its compilation could not show. */
#include <stdio.h>
#include <sys/stat.h>

#include "tools/check/judge.h"

static bool has_tag(const struct compilation *compilation, const char *tag)
{
	return strcmp(compilation->tag, tag) == 0;
}

/* The error may also be in a header that the script includes. */
static bool is_of_library(const struct judge *judge)
{
	struct stat st;
	char id[64];

	if (stat(judge->there->file, &st))
		return false;
	snprintf(id, sizeof(id), FILE_ID_FORMAT, (uintmax_t)st.st_dev, (uintmax_t)st.st_ino);
	return compilation_find(judge->there, REPORT_REFUSED_LIBRARY, id, true);
}

/* True if DTrace's message names a probe that it could not see on the running kernel. */
static bool blames_unseen_probe(const struct judge *judge)
{
	const bool is_seen = judge->is_running && judge->baseline->has_tracefs;

	for_each(report, &judge->there->reports) {
		const char *fields = strchr(report->text, ':');

		if ((report->kind == REPORT_PROCESS_PROBE ||
		     (report->kind == REPORT_UNMATCHED_PROBE && !is_seen)) &&
		    fields && strstr(judge->there->message.text, fields))
			return true;
	}
	return false;
}

/* Probes, symbols and loaded modules are those of the running kernel, whatever its types are. */
static const char *why_not_judged(const struct judge *judge)
{
	const struct compilation *there = judge->there;

	if (has_tag(there, "D_ARGS_MULTI") && blames_unseen_probe(judge))
		return "args[] of a probe that DTrace does not have here";
	if (judge->is_running)
		return NULL;
	if (has_tag(there, "D_IDENT_UNDEF") && strchr(there->message.text, '`'))
		return "a variable that the running kernel lacks";
	if (has_tag(there, "D_PRAGMA_DEPEND") && strstr(there->message.text, "requires module"))
		return "a module that is not loaded";
	return NULL;
}

static void add_error(const struct judge *judge)
{
	const struct compilation *there = judge->there;
	const char *unknown = why_not_judged(judge);
	struct error hint = { "" };
	struct finding *finding;

	if (has_tag(there, "D_TYPE_MEMBER") || strstr(there->tag, "OFFSETOF") || !*there->tag ||
	    has_tag(there, "D_UNKNOWN"))
		judge_hint_for_member(judge, &hint);
	if (has_tag(there, "D_MACRO_UNDEF"))
		error_set(&hint, "; give the script's arguments after --");
	judge->verdict->is_unfinished = unknown;
	if (unknown)
		finding = verdict_add(judge->verdict, FINDING_NOT_JUDGED, "rest",
				      "%s, and all that follows it (%s)", unknown,
				      there->message.text);
	else if (is_of_library(judge))
		finding = verdict_add(judge->verdict, FINDING_ERROR, "library",
				      "the D library does not fit: %s%s", there->message.text,
				      hint.text);
	else
		finding = verdict_add(judge->verdict, FINDING_ERROR, "compile", "%s%s",
				      there->message.text, hint.text);
	if (finding) {
		finding->file = there->file;
		finding->line = there->line;
	}
	if (is_of_library(judge))
		verdict_add(judge->verdict, FINDING_NOT_JUDGED, "rest",
			    "the script itself, since DTrace compiles none with that library");
}

void judge_compilation(const struct judge *judge)
{
	const struct compilation *there = judge->there;

	if (!there->succeeded)
		add_error(judge);
	for_each(report, &there->reports) {
		const char *quote = strchr(report->text, '`');

		if (report->kind == REPORT_WITHHELD_OPTION)
			verdict_add(judge->verdict, FINDING_NOT_JUDGED, "option",
				    "the option %s, which was left out", report->text);
		if (judge->is_running)
			continue;
		if (report->kind == REPORT_STOOD_ASIDE)
			verdict_add(judge->verdict, FINDING_NOT_JUDGED, "member",
				    "the types of members, since %s", report->text);
		if (report->kind == REPORT_SYMBOL && quote &&
		    judge_is_of_script(judge, report, quote + 1))
			verdict_add(judge->verdict, FINDING_NOT_JUDGED, "variable",
				    "the variable `%s", quote + 1);
	}
}
