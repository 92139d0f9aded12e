// SPDX-License-Identifier: MIT
/* Judges the members that a script uses. One that has only moved is no finding. */
#include <stdio.h>

#include "cache/base/text.h"
#include "tools/browse/path.h"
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

void hint_for_member(const struct evidence *evidence, struct error *out)
{
	const char *path = "", *member, *hint;
	struct destination place;
	struct error why = { "" };

	for_each(note, &evidence->compilation->notes) {
		if (note->kind == NOTE_MISSING_MEMBER)
			path = note->text;
	}
	member = strrchr(path, '.');
	if (!member || !strstr(evidence->compilation->error.words.text, member + 1) ||
	    follow(&evidence->there, path, &place, &why) != -ENOENT)
		return;
	hint = strstr(why.text, "; did you mean");
	if (hint)
		error_set(out, "%s", hint);
}

static bool spell(const struct destination *place, struct error *out)
{
	if (!shape_spell_bare(place->container.btf, place->member.type, out))
		return false;
	if (place->member.bits)
		error_set(out, "%s:%u", out->text, place->member.bits);
	return true;
}

static int judge_member(const struct evidence *evidence, const char *text)
{
	struct destination old, new;
	struct shape before, after;
	struct error was, is;
	int ret = follow(&evidence->there, text, &new, evidence->err);

	if (!ret)
		ret = follow(&evidence->baseline, text, &old, evidence->err);
	/* DTrace has compiled it with its true type, and it had no other that could mislead. */
	if (ret)
		return ret == -ENOENT ? 0 : ret;
	shape_of_type(old.container.btf, old.member.type, &before);
	shape_of_type(new.container.btf, new.member.type, &after);
	if (!shapes_differ(&before, &after, true) && old.member.bits == new.member.bits)
		return 0;
	if (!spell(&old, &was) || !spell(&new, &is))
		return fail_memory(evidence->err, evidence->script->path);
	verdict_add(evidence->verdict, FINDING_WARNING, "member",
		    "%s has the type %s, but %s on %s", strchr(text, '`') + 1, is.text, was.text,
		    evidence->baseline.kernel->release);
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
