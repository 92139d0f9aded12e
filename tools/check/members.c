// SPDX-License-Identifier: MIT
/* Judges the members that a script uses. One that has only moved is no finding. */
#include <stdio.h>

#include "cache/base/text.h"
#include "tools/query/path.h"
#include "tools/check/evidence.h"
#include "tools/check/shape.h"

/* @text is that of a note, such as "xfs`struct xfs_mount.m_sb". */
static int follow(const struct view *view, const char *text, struct destination *out,
		  struct error *err)
{
	const char *name = strchr(text, '`'), *path = name ? strchr(name++, '.') : NULL;
	enum symbol_kind kind = SYMBOL_TYPEDEF;
	char module[NAME_MAX + 1], tag[PATH_MAX];
	struct symbol type;

	if (!path)
		return -ENOENT;
	snprintf(module, sizeof(module), "%.*s", (int)strcspn(text, "`"), text);
	if (starts_with(name, "struct "))
		kind = SYMBOL_STRUCT;
	else if (starts_with(name, "union "))
		kind = SYMBOL_UNION;
	name += strlen(symbol_keyword(kind));
	snprintf(tag, sizeof(tag), "%.*s", (int)(path - name), name);
	if (!view_find_type(view, kind, module, tag, &type))
		return -ENOENT;
	return path_follow(&view->kernel->browser, &type, path, out, err);
}

void hint_for_member(const struct evidence *evidence, struct strbuf *out)
{
	const char *path = "", *member, *hint;
	struct destination place;
	struct error why = { "" };
	int ret;

	for_each(note, &evidence->compilation->notes) {
		if (note->kind == NOTE_MISSING_MEMBER)
			path = note->text;
	}
	member = strrchr(path, '.');
	if (!member || !strstr(evidence->compilation->error.words, member + 1))
		return;
	ret = follow(&evidence->target, path, &place, &why);
	if (ret == -ENOMEM)
		out->failed = true;
	if (ret != -ENOENT)
		return;
	hint = strstr(why.text, "; did you mean");
	if (hint)
		strbuf_add(out, hint);
}

static void spell(const struct destination *place, struct strbuf *out)
{
	shape_spell_bare(place->container.btf, place->member.type, out);
	if (place->member.bits)
		strbuf_printf(out, ":%u", place->member.bits);
}

static int judge_member(const struct evidence *evidence, const char *text)
{
	struct destination old, new;
	cleanup(shape_free) struct shape before = { 0 }, after = { 0 };
	auto_strbuf struct strbuf was = { 0 }, is = { 0 };
	int ret = follow(&evidence->target, text, &new, evidence->err);

	if (!ret)
		ret = follow(&evidence->baseline, text, &old, evidence->err);
	/* If either kernel lacks the member, there are no two types to compare. */
	if (ret)
		return ret == -ENOENT ? 0 : ret;
	if (shape_of_type(old.container.btf, old.member.type, &before) ||
	    shape_of_type(new.container.btf, new.member.type, &after))
		return fail_memory(evidence->err, evidence->script->path);
	if (!shapes_differ(&before, &after, true) && old.member.bits == new.member.bits)
		return 0;
	spell(&old, &was);
	spell(&new, &is);
	if (was.failed || is.failed)
		return fail_memory(evidence->err, evidence->script->path);
	verdict_add(evidence->verdict, FINDING_WARNING, "member",
		    "%s has the type %s, but %s on %s", strchr(text, '`') + 1, strbuf_text(&is),
		    strbuf_text(&was), evidence->baseline.kernel->release);
	return 0;
}

/* False for what only the translators and inlines of DTrace's own library have asked for. */
static bool is_of_script(const struct evidence *evidence, const struct note *note)
{
	return !note->in_library &&
	       (script_mentions(evidence->script, strrchr(note->text, '.') + 1) ||
		evidence->script->has_own_libraries ||
		!compilation_find(evidence->compilation, NOTE_MEMBER, note->text, true));
}

int judge_members(const struct evidence *evidence)
{
	const struct compilation *compilation = evidence->compilation;
	int ret = 0;

	for_each(note, &compilation->notes) {
		if (ret || note->kind != NOTE_MEMBER || !strchr(note->text, '.') ||
		    !is_of_script(evidence, note) ||
		    compilation_find(compilation, NOTE_MEMBER, note->text, false) != note)
			continue;
		if (evidence->baseline.kernel) {
			ret = judge_member(evidence, note->text);
		} else if (evidence->why_no_baseline && evidence->must_compare_members) {
			verdict_add(evidence->verdict, FINDING_NOT_JUDGED, "member",
				    "the members that it uses, for want of a --baseline: %s",
				    evidence->why_no_baseline);
			break;
		}
	}
	return ret;
}
