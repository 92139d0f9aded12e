// SPDX-License-Identifier: MIT
/* Judges the members that a script uses. One that has only moved is no finding. */
#include <stdio.h>

#include "cache/base/reserved.h"
#include "cache/browse/path.h"
#include "cache/browse/resolve.h"
#include "tools/check/judge.h"

static int follow(struct browser *browser, const char *path, struct destination *out,
		  struct error *err)
{
	cleanup(question_free) struct question question = { 0 };
	cleanup(resolution_free) struct resolution found = { 0 };
	int ret = question_parse(path, TYPE_KINDS, &question, err);

	ret = ret ?: resolve_quietly(browser, &question, false, &found, err);
	return ret ?: path_follow(browser, found.symbols.items, found.reading->name.path, out, err);
}

void judge_hint_for_member(const struct judge *judge, struct error *out)
{
	const char *path = judge->there->last_missing_member.text, *member = strrchr(path, '.');
	struct destination place;
	struct error why = { "" };

	if (member && strstr(judge->there->message.text, member + 1) &&
	    follow(judge->kernel, path, &place, &why) == -ENOENT)
		error_set(out, "%s", strstr(why.text, "; did you mean") ?: "");
}

/* A path of the adapter's always names its module. */
struct path_parts {
	const char *module, *after_module;
	char module_name[NAME_MAX + 1];
};

static struct path_parts split(const char *path)
{
	const char *quote = strchrnul(path, '`'), *space = memchr(path, ' ', quote - path);
	struct path_parts parts = { space ? space + 1 : path, quote + !!*quote, "" };

	snprintf(parts.module_name, sizeof(parts.module_name), "%.*s", (int)(quote - parts.module),
		 parts.module);
	return parts;
}

/* A type may have moved between vmlinux and a module that is loaded. */
static int follow_in_baseline(const struct judge *judge, const char *path, const char *bare_path,
			      struct destination *out)
{
	struct browser *browser;
	int ret = baseline_browser(judge->baseline, split(path).module_name, &browser, judge->err);

	ret = ret ?: follow(browser, path, out, judge->err);
	if (ret == -ENOENT || error_is_refusal(ret))
		ret = follow(&judge->baseline->loaded, bare_path, out, judge->err);
	return ret;
}

static int compare(const struct judge *judge, const char *name, const struct destination *old,
		   const struct destination *new)
{
	struct value was = { .btf = old->container.btf, .member = old->member };
	struct value is = { .btf = new->container.btf, .member = new->member };
	const int ret = judge_compare_values(&was, &is);

	if (ret <= 0)
		return outline_explain(ret, name, judge->err);
	verdict_add(judge->verdict, FINDING_WARNING, "member",
		    "%s has the type %s, but %s on the running kernel", name, is.type.text,
		    was.type.text);
	return 0;
}

static int judge_member(const struct judge *judge, const char *path)
{
	const struct path_parts parts = split(path);
	struct destination old, new;
	struct error bare_path;
	int ret;

	error_set(&bare_path, "%.*s%s", (int)(parts.module - path), path, parts.after_module);
	ret = follow(judge->kernel, path, &new, judge->err);
	ret = ret ?: follow_in_baseline(judge, path, bare_path.text, &old);
	if (ret != -ENOENT)
		return ret ?: compare(judge, bare_path.text, &old, &new);
	if (!baseline_has_loaded(parts.module_name))
		verdict_add(judge->verdict, FINDING_NOT_JUDGED, "member",
			    "the types of members in %s that the running kernel lacks",
			    parts.module_name);
	else if (script_mentions(judge->script, strrchr(path, '.') + 1))
		verdict_add(judge->verdict, FINDING_NOT_JUDGED, "member",
			    "the type of %s, which the running kernel lacks", bare_path.text);
	return 0;
}

int judge_members(const struct judge *judge)
{
	int ret = 0;

	for_each(report, &judge->there->reports) {
		const char *dot = strrchr(report->text, '.');

		if (!ret && !judge->is_running && report->kind == REPORT_MEMBER && dot &&
		    judge_is_of_script(judge, report, dot + 1))
			ret = judge_member(judge, report->text);
	}
	return ret;
}
