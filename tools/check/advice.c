// SPDX-License-Identifier: MIT
/*
 * The hints of `check` on types, members and enumerators. Each comes from the model, or is not
 * given.
 */
#include "cache/base/reserved.h"
#include "tools/check/evidence.h"
#include "tools/query/hint.h"
#include "tools/query/resolve.h"

static const char *last_note(const struct evidence *evidence, enum note_kind kind)
{
	const char *text = "";

	for_each(note, &evidence->compilation.notes) {
		if (note->kind == kind)
			text = note->text;
	}
	return text;
}

static void advise_on_member(const struct evidence *evidence, struct strbuf *out)
{
	const char *path = last_note(evidence, NOTE_MISSING_MEMBER), *member = strrchr(path, '.');
	struct error why = { "" };
	struct destination place;

	if (member && strstr(evidence->compilation.error.words, member + 1) &&
	    follow_member(&evidence->target, path, &place, &why) == -ENOENT)
		hints_copy(&why, out);
}

/*
 * Returns 0 if @kernel has @text as one of these @kinds. Otherwise @miss gets likely names. It is
 * NULL where those are not wanted, since seeking them may take every module.
 */
static int look_up(struct kernel *kernel, const char *text, unsigned int kinds, struct symbol *out,
		   struct error *miss)
{
	auto_vector struct question question = { 0 };
	auto_vector struct resolution found = { 0 };
	int ret;

	question_parse(text, kinds, &question);
	ret = resolve_quietly(kernel, &question, false, &found, IGNORED);
	if (!ret)
		*out = found.symbols.items[0];
	return ret == -ENOENT && miss ? resolve_explain_miss(kernel, &question, miss) : ret;
}

/* A module without BTF may have any type. */
static const char *name_searched(const struct kernel *kernel)
{
	return *kernel_what_was_skipped(kernel, 0) ? VMLINUX_NAME : "this kernel";
}

static void advise_on_type(const struct evidence *evidence, const char *type, struct strbuf *out)
{
	struct kernel *baseline = evidence->baseline.kernel;
	struct error miss;
	struct symbol found;
	const int ret = look_up(evidence->target.kernel, type, TYPE_KINDS, &found, &miss);

	if (!ret && !symbol_is_defined(&found))
		strbuf_printf(out, "; this kernel only declares '%s'", type);
	else if (!ret && !view_has(&evidence->target, found.module))
		strbuf_printf(out, "; the module %s has it, and is not loaded now: write %s%s`%s",
			      found.module, symbol_keyword(found.kind), found.module, found.name);
	if (ret != -ENOENT)
		return;
	strbuf_printf(out, "; %s has no '%s'", name_searched(evidence->target.kernel), type);
	if (baseline && look_up(baseline, type, TYPE_KINDS, &found, NULL) == 0)
		strbuf_printf(out, ", but the baseline, %s, has", kernel_release(baseline));
	else
		hints_copy(&miss, out);
}

/* To DTrace, an enumerator that the kernel lacks is a variable that was never set. */
static void advise_on_enumerator(const struct evidence *evidence, const char *name,
				 struct strbuf *out)
{
	struct kernel *baseline = evidence->baseline.kernel, *target = evidence->target.kernel;
	auto_free char *type = NULL;
	struct symbol found;

	if (!baseline || look_up(baseline, name, KINDS(ENUMERATOR), &found, NULL))
		return;
	type = xasprintf("enum %s", reader_name(found.btf, found.id));
	if (look_up(target, name, KINDS(ENUMERATOR), &found, NULL) != -ENOENT)
		return;
	strbuf_printf(out, "; the baseline, %s, has that enumerator", kernel_release(baseline));
	if (type[strlen("enum ")] && look_up(target, type, TYPE_KINDS, &found, NULL) == -ENOENT)
		strbuf_printf(out, " in %s, which %s lacks", type, name_searched(target));
}

/* What stands between @start and @end in DTrace's words, on the heap; or NULL. */
static char *find_between(const struct message *error, const char *start, const char *end)
{
	const char *from = strstr(error->words, start);
	const char *to = from ? strstr(from += strlen(start), end) : NULL;

	return to ? allocated(strndup(from, to - from)) : NULL;
}

/* D casts a number to any enum that it knows, be that the kernel's or the script's own. */
static bool is_cast_to_unknown_enum(const struct evidence *evidence, const char *to)
{
	auto_free char *from =
		find_between(&evidence->compilation.error, "cast expression: \"", "\"");
	struct symbol type;

	return from && to && starts_with(to, "enum ") && !strchr(to, '*') &&
	       look_up(evidence->target.kernel, from, TYPE_KINDS, &type, NULL) == 0 &&
	       btf_is_int(reader_type(type.btf, reader_resolve(type.btf, type.id)));
}

void advise_on_error(const struct evidence *evidence, struct strbuf *out)
{
	const struct message *error = &evidence->compilation.error;
	const char *unsized = last_note(evidence, NOTE_UNSIZED);
	auto_free char *variable = find_between(error, "failed to resolve ", ": Unknown variable");
	auto_free char *declared =
		find_between(error, "declaration: no ", " definition") ?:
			find_between(error, "incomplete struct/union/enum ", ":");
	auto_free char *cast = find_between(error, "\" to \"", "\"");

	if (strstr(error->words, "\\x0d")) {
		strbuf_add(out, "; \\x0d is a carriage return: save the file with LF, not CRLF");
	} else if (message_has_tag(error, "D_MACRO_UNDEF")) {
		strbuf_add(out, "; give the script's arguments after --");
	} else if (*unsized && (message_has_tag(error, "D_SIZEOF_TYPE") ||
				strstr(error->words, "the size of "))) {
		strbuf_add(out,
			   " (the cache refuses this, where DTrace alone would take the size -1)");
		advise_on_type(evidence, unsized, out);
	} else if (declared || is_cast_to_unknown_enum(evidence, cast)) {
		advise_on_type(evidence, declared ? declared : cast, out);
	} else if (variable) {
		advise_on_enumerator(evidence, variable, out);
	} else if (message_has_tag(error, "D_TYPE_MEMBER") || strstr(error->tag, "OFFSETOF") ||
		   !*error->tag || message_has_tag(error, "D_UNKNOWN")) {
		advise_on_member(evidence, out);
	}
}
