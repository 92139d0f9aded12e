// SPDX-License-Identifier: MIT
#include "tools/check/prototypes.h"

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

static int compare_pair(const struct symbol *old, const struct symbol *new, bool may_differ,
			void *arg)
{
	cleanup(prototype_free) struct prototype was = { 0 }, is = { 0 };
	struct comparer *c = arg;
	bool parameters_differ, results_differ;
	int ret;

	if (!old || !new || !may_differ)
		return 0;
	ret = spell(old, &was) ?: spell(new, &is);
	if (ret)
		return outline_explain(ret, new->name, c->judge->err);
	parameters_differ = c->parts & PARAMETERS && differ(was.parameters, is.parameters);
	results_differ = c->parts & RESULT && differ(was.result, is.result);
	if (!(parameters_differ || results_differ) || ++c->changed > MOST_WARNINGS)
		return 0;
	if (parameters_differ)
		verdict_add(c->judge->verdict, FINDING_WARNING, "arguments",
			    "%s takes %s, but %s on the running kernel", new->name,
			    is.parameters.text, was.parameters.text);
	if (results_differ)
		verdict_add(c->judge->verdict, FINDING_WARNING, "arguments",
			    "%s returns %s, but %s on the running kernel", new->name,
			    is.result.text, was.result.text);
	return 0;
}

int prototypes_compare(const struct judge *judge, const char *probe, unsigned int parts,
		       symbol_list *running, symbol_list *other)
{
	struct comparer c = { .judge = judge, .parts = parts };
	int ret = namesakes_pair(running, other, OVERLOOK_DIMENSIONS | OVERLOOK_ENUM_SIGNS,
				 compare_pair, &c, judge->err);

	if (c.changed > MOST_WARNINGS)
		verdict_add(judge->verdict, FINDING_WARNING, "arguments",
			    "the arguments differ for %zu more of those that %s matches",
			    c.changed - MOST_WARNINGS, probe);
	return ret;
}
