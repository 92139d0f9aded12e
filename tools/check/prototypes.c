// SPDX-License-Identifier: MIT
#include "tools/check/prototypes.h"

#include <sys/param.h>

#include "cache/browse/arguments.h"
#include "cache/browse/namesakes.h"

/* A description with wildcards may match thousands. */
#define MOST_WARNINGS 5

struct comparer {
	const struct judge *judge;
	unsigned int parts;
	size_t changed;
};

struct prototype {
	struct arguments arguments;
	struct error parameters, result;
};

static void prototype_free(struct prototype *prototype)
{
	arguments_free(&prototype->arguments);
}

static int spell(const struct symbol *symbol, struct prototype *out)
{
	const struct arguments *arguments = &out->arguments;
	int ret = arguments_of(symbol, &out->arguments);

	if (ret)
		return ret;
	for_each(argument, &arguments->list)
		error_set(&out->parameters, "%s%s%s", out->parameters.text,
			  *out->parameters.text ? ", " : "", argument->type);
	error_set(&out->parameters, "(%s%s)", out->parameters.text,
		  arguments->is_variadic ? ", ..." : "");
	error_set(&out->result, "%s", arguments->result.type ?: "void");
	return 0;
}

/* Two prototypes that differ may do so in nothing that a cast would notice. */
static bool differ(struct error a, struct error b)
{
	judge_drop_qualifiers(a.text);
	judge_drop_qualifiers(b.text);
	return strcmp(a.text, b.text) != 0;
}

static bool may_warn(struct comparer *c)
{
	return ++c->changed <= MOST_WARNINGS;
}

/* A typedef may keep its name and come to stand for another type. */
static int compare_typedefs(struct comparer *c, const struct symbol *old, const struct symbol *new,
			    const struct argument *before, const struct argument *after)
{
	struct value was = { .btf = old->btf, .member = { .name = "", .type = before->id } };
	struct value is = { .btf = new->btf, .member = { .name = "", .type = after->id } };
	const int ret = before->type && after->type ? judge_compare_values(&was, &is) : 0;

	if (ret > 0 && may_warn(c))
		verdict_add(c->judge->verdict, FINDING_WARNING, "arguments",
			    "the %s of %s is %s, but %s on the running kernel", after->type,
			    new->name, is.type.text, was.type.text);
	return ret < 0 ? ret : 0;
}

static int compare_pair(const struct symbol *old, const struct symbol *new, bool may_differ,
			void *arg)
{
	cleanup(prototype_free) struct prototype was = { 0 }, is = { 0 };
	const struct arguments *before = &was.arguments, *after = &is.arguments;
	struct comparer *c = arg;
	int ret;

	if (!old || !new)
		return 0;
	ret = spell(old, &was) ?: spell(new, &is);
	if (!ret && c->parts & PARAMETERS) {
		if (!may_differ || !differ(was.parameters, is.parameters)) {
			for (size_t i = 0; !ret && i < MIN(before->list.count, after->list.count);
			     i++)
				ret = compare_typedefs(c, old, new, &before->list.items[i],
						       &after->list.items[i]);
		} else if (may_warn(c)) {
			verdict_add(c->judge->verdict, FINDING_WARNING, "arguments",
				    "%s takes %s, but %s on the running kernel", new->name,
				    is.parameters.text, was.parameters.text);
		}
	}
	if (!ret && c->parts & RESULT) {
		if (!may_differ || !differ(was.result, is.result))
			ret = compare_typedefs(c, old, new, &before->result, &after->result);
		else if (may_warn(c))
			verdict_add(c->judge->verdict, FINDING_WARNING, "arguments",
				    "%s returns %s, but %s on the running kernel", new->name,
				    is.result.text, was.result.text);
	}
	return outline_explain(ret, new->name, c->judge->err);
}

int prototypes_compare(const struct judge *judge, const char *probe, unsigned int parts,
		       symbol_list *running, symbol_list *other)
{
	struct comparer c = { .judge = judge, .parts = parts };
	int ret = namesakes_pair(running, other, OVERLOOK_DIMENSIONS | OVERLOOK_ENUM_SIGNS,
				 compare_pair, &c, judge->err);

	if (c.changed > MOST_WARNINGS)
		verdict_add(judge->verdict, FINDING_WARNING, "arguments",
			    "%zu more such differences are among all that %s matches",
			    c.changed - MOST_WARNINGS, probe);
	return ret;
}
