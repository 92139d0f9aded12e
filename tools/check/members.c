// SPDX-License-Identifier: MIT
/* Judges the members that a script uses. One that has only moved is no finding. */
#include "tools/check/evidence.h"
#include "tools/query/shape.h"

int follow_member(const struct view *view, const char *text, struct destination *out,
		  struct error *err)
{
	const char *name = strchr(text, '`'), *path = name ? strchr(name++, '.') : NULL;
	enum symbol_kind kind = SYMBOL_TYPEDEF;
	char module[NAME_MAX + 1], tag[PATH_MAX];
	auto_vector symbol_list types = { 0 };

	if (!path)
		return -ENOENT;
	snprintf(module, sizeof(module), "%.*s", (int)strcspn(text, "`"), text);
	if (starts_with(name, "struct "))
		kind = SYMBOL_STRUCT;
	else if (starts_with(name, "union "))
		kind = SYMBOL_UNION;
	name += strlen(symbol_keyword(kind));
	snprintf(tag, sizeof(tag), "%.*s", (int)(path - name), name);
	view_find(view, kind, module, tag, &types);
	if (!types.count)
		return -ENOENT;
	return path_follow(view->kernel, types.items, path, out, err);
}

static char *spell(const struct destination *place)
{
	auto_free char *type = shape_spell_bare(place->container.btf, place->member.type);

	return place->member.bits ? xasprintf("%s:%u", type, place->member.bits) : take_ptr(type);
}

static int judge_member(const struct evidence *evidence, const char *text, struct error *err)
{
	auto_free char *was = NULL, *is = NULL;
	struct destination old, new;
	int ret = follow_member(&evidence->target, text, &new, err);

	if (!ret)
		ret = follow_member(&evidence->baseline, text, &old, err);
	/* If either kernel lacks the member, there are no two types to compare. */
	if (ret || !members_differ(old.container.btf, old.member, new.container.btf, new.member))
		return ret == -ENOENT ? 0 : ret;
	was = spell(&old);
	is = spell(&new);
	verdict_add(evidence->verdict, FINDING_WARNING, "member",
		    "%s has the type %s, but %s on %s", strchr(text, '`') + 1, is, was,
		    kernel_release(evidence->baseline.kernel));
	return 0;
}

/* False for what only the translators and inlines of DTrace's own library have asked for. */
static bool is_of_script(const struct evidence *evidence, const struct note *note)
{
	return note->origin == OF_SCRIPT &&
	       (script_mentions(evidence->script, strrchr(note->text, '.') + 1) ||
		evidence->script->has_own_libraries ||
		!compilation_find(&evidence->compilation, NOTE_MEMBER, note->text, OF_LIBRARY));
}

int judge_members(const struct evidence *evidence, struct error *err)
{
	const struct compilation *compilation = &evidence->compilation;
	int ret = 0;

	for_each(note, &compilation->notes) {
		if (ret || note->kind != NOTE_MEMBER || !strchr(note->text, '.') ||
		    !is_of_script(evidence, note) ||
		    compilation_find(compilation, NOTE_MEMBER, note->text, OF_SCRIPT) != note)
			continue;
		if (evidence->baseline.kernel) {
			ret = judge_member(evidence, note->text, err);
		} else if (evidence->why_no_baseline && evidence->must_compare_members) {
			verdict_add(evidence->verdict, FINDING_NOT_JUDGED, "member",
				    "the members that it uses, for want of a --baseline: %s",
				    evidence->why_no_baseline);
			break;
		}
	}
	return ret;
}
