// SPDX-License-Identifier: MIT
/* Reports the descriptions for which DTrace has found no probe, and goes through the others. */
#include "tools/query/arguments.h"
#include "tools/check/evidence.h"
#include "tools/check/listing.h"

static bool is_of_kind(const struct evidence *evidence, const struct note *note,
		       enum note_kind kind)
{
	return note <= vector_last(&evidence->compilation->notes) && note->kind == kind;
}

static bool may_be_in_module(const struct description *description)
{
	if (strcmp(description->provider, "sdt") == 0 ||
	    strcmp(description->provider, "rawtp") == 0)
		return true;
	return !field_is_exact(description->module) && strstr(description->provider, "fbt") &&
	       (field_matches(description->name, "entry") ||
		field_matches(description->name, "return"));
}

/* @note has the description. With -Z, DTrace runs a script without the probes that it lacks. */
static struct finding *add_missing(const struct evidence *evidence, const struct note *note)
{
	const enum severity severity = note->kind == NOTE_CLAUSE ? FINDING_WARNING : FINDING_ERROR;
	struct description description;
	const char *gap, *hint = "";

	description_split(note->text, &description);
	gap = view_gap_for(&evidence->target, &description);
	if (gap)
		return verdict_add(evidence->verdict, FINDING_NOT_JUDGED, "probe",
				   "the probe %s%s, since %s", note->text,
				   severity == FINDING_ERROR ? " and all that follows it" : "",
				   gap);
	if (is_of_kind(evidence, note + 1, NOTE_NEAR_MISS))
		return verdict_add(evidence->verdict, severity, "probe",
				   "the probe %s matches nothing; did you mean %s?", note->text,
				   note[1].text);
	if (may_be_in_module(&description))
		hint = "; if it is in a module that is not loaded now, name that module with "
		       "#pragma D depends_on module";
	return verdict_add(evidence->verdict, severity, "probe", "the probe %s matches nothing%s",
			   note->text, hint);
}

/*
 * DTrace lists some functions for fbt and compiles their clauses, but then cannot attach. The first
 * of them stands for all. A wildcard is only warned of, since it may be meant just to list probes.
 */
static int judge_attaching(const struct evidence *evidence, const struct clause *clause)
{
	const bool is_named = field_is_exact(clause->description.function);

	if (!evidence->target.kernel->vmlinux.inventory.has_fentry)
		return 0;
	for (const struct note *match = clause->matches; match < clause->end; match++) {
		cleanup(arguments_free) struct arguments arguments = { 0 };
		const struct symbol *function;
		struct description probe;
		int ret;

		description_split(match->text, &probe);
		if (strcmp(probe.provider, "fbt") != 0)
			continue;
		ret = view_find(&evidence->target, SYMBOL_FUNCTION, probe.module, probe.function,
				&function);
		if (ret == 1)
			ret = arguments_of(function, &arguments);
		if (ret == -ENOMEM)
			return fail_memory(evidence->err, evidence->script->path);
		if (arguments.why_no_fbt) {
			verdict_add(evidence->verdict, is_named ? FINDING_ERROR : FINDING_WARNING,
				    "probe",
				    "the probe %s cannot start: %s needs the provider rawfbt, "
				    "because %s",
				    clause->description.text, probe.function, arguments.why_no_fbt);
			break;
		}
	}
	return 0;
}

static int judge_clause(const struct evidence *evidence, const struct note *note,
			const char **printed)
{
	struct clause clause = { .matches = note + 1, .end = note + 1 };
	int ret;

	/* DTrace lists the code only of a script that has compiled to its end. */
	if (evidence->compilation->succeeded)
		clause.arguments_read = note->in_library ?
						ALL_ARGUMENTS :
						listing_arguments_read(printed, note->text);
	description_split(note->text, &clause.description);
	while (is_of_kind(evidence, clause.end, NOTE_MATCH))
		clause.end++;
	if (clause.matches == clause.end) {
		add_missing(evidence, note);
		return 0;
	}
	ret = judge_attaching(evidence, &clause);
	if (ret)
		return ret;
	return judge_arguments(evidence, &clause);
}

static void add_silent(const struct evidence *evidence, const char *probe, const char *sought)
{
	struct description description;

	description_split(sought, &description);
	if (view_gap_for(&evidence->target, &description))
		return;
	verdict_add(evidence->verdict, FINDING_WARNING, "probe",
		    "the probe %s never fires, since DTrace builds it on %s, which matches nothing",
		    probe, sought);
}

int judge_probes(const struct evidence *evidence)
{
	const struct compilation *compilation = evidence->compilation;
	const struct message *error = &compilation->error;
	const char *printed = (const char *)compilation->dtrace.printed.data;
	int ret = 0;

	for_each(note, &compilation->notes) {
		if (note->kind == NOTE_CLAUSE && !ret) {
			ret = judge_clause(evidence, note, &printed);
		} else if (note->kind == NOTE_SILENT &&
			   is_of_kind(evidence, note + 1, NOTE_SOUGHT)) {
			add_silent(evidence, note->text, note[1].text);
		} else if (note->kind == NOTE_UNMATCHED && message_has_tag(error, "D_PDESC_ZERO")) {
			struct finding *finding = add_missing(evidence, note);

			if (note == compilation_find(compilation, NOTE_UNMATCHED, NULL, false))
				verdict_place(evidence->verdict, finding, error->file, error->line);
		}
	}
	return ret;
}
