// SPDX-License-Identifier: MIT
/*
 * The hints of `check` on types, members and enumerators. Each comes from the model, or is not
 * given.
 */
#include <fnmatch.h>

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
 * Returns how many definitions @kernel has of @text as one of these @kinds, and gives the first; or
 * a failure. @miss may be NULL, and gets likely names.
 */
static int look_up(struct kernel *kernel, const char *text, unsigned int kinds, struct symbol *out,
		   struct error *miss)
{
	cleanup(definitions_free) definition_list definitions = { 0 };
	auto_vector struct question question = { 0 };
	auto_vector struct resolution found = { 0 };
	int ret;

	question_parse(text, kinds, &question);
	ret = resolve(kernel, &question, false, &found, miss);
	if (ret < 0)
		return ret;
	*out = found.symbols.items[0];
	definitions_of(&found.symbols, &definitions);
	return (int)definitions.count;
}

/* A module without BTF may have any type. */
static const char *name_searched(const struct kernel *kernel)
{
	return *kernel_what_was_skipped(kernel, 0) ? VMLINUX_NAME : "this kernel";
}

/* @type is the first of @count definitions. */
static void name_module(const struct view *view, const struct symbol *type, int count,
			struct strbuf *out)
{
	if (count > 1)
		strbuf_printf(out,
			      "; modules define it in %d ways, which 'dtrace-cache type --all' "
			      "shows: name the one that you mean, as in",
			      count);
	else
		strbuf_printf(out, "; the module %s has it%s: write", type->module,
			      view_has(view, type->module) ? "" : ", and is not loaded now");
	strbuf_printf(out, " %s%s`%s", symbol_keyword(type->kind), type->module, type->name);
}

/* For such as "struct xfs`rds_message". Returns false unless some other module has that type. */
static bool name_other_module(const struct view *view, const char *type, struct strbuf *out)
{
	const char *quote = strchr(type, '`');
	auto_free char *bare =
		quote ? xasprintf("%.*s%s", (int)strcspn(type, " ") + 1, type, quote + 1) : NULL;
	struct symbol found;
	const int count = bare ? look_up(view->kernel, bare, TYPE_KINDS, &found, NULL) : 0;

	if (count <= 0 || !symbol_is_defined(&found))
		return false;
	name_module(view, &found, count, out);
	return true;
}

/* Only for a plain tag: DTrace also quotes the script's own typedefs, arrays and pointers. */
static void advise_on_type(const struct evidence *evidence, const char *type, struct strbuf *out)
{
	const struct view *target = &evidence->target;
	struct kernel *baseline = evidence->baseline.kernel;
	struct symbol found;
	struct error miss;
	int count;

	if (fnmatch("@(struct|union|enum) +([![*])", type, FNM_EXTMATCH) != 0)
		return;
	count = look_up(target->kernel, type, TYPE_KINDS, &found, &miss);
	if (count > 0 && !symbol_is_defined(&found))
		strbuf_printf(out, "; this kernel only declares '%s'", type);
	else if (count > 0 && !view_has(target, found.module))
		name_module(target, &found, count, out);
	if (count != -ENOENT || name_other_module(target, type, out))
		return;
	strbuf_printf(out, "; %s has no '%s'", name_searched(target->kernel), type);
	if (baseline && look_up(baseline, type, TYPE_KINDS, &found, NULL) > 0)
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

	if (!baseline || look_up(baseline, name, KINDS(ENUMERATOR), &found, NULL) <= 0)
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

	return from && to && starts_with(to, "enum ") &&
	       look_up(evidence->target.kernel, from, TYPE_KINDS, &type, NULL) > 0 &&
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
	} else if (starts_with(error->words, "macro argument ") &&
		   message_has_tag(error, "D_MACRO_UNDEF")) {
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
