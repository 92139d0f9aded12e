// SPDX-License-Identifier: MIT
#include "cache/lookup/query/nearest.h"

#include <ctype.h>
#include <stdio.h>

#define MAX_LENGTH 128

static unsigned int least(unsigned int a, unsigned int b)
{
	return a < b ? a : b;
}

/* Letters put in, left out, changed or swapped; case is free. Gives up once it is past @limit. */
static unsigned int distance(const char *a, const char *b, unsigned int limit)
{
	size_t a_length = strnlen(a, MAX_LENGTH), b_length = strnlen(b, MAX_LENGTH);
	unsigned int rows[3][MAX_LENGTH];

	if (a_length == MAX_LENGTH || b_length == MAX_LENGTH || a_length > b_length + limit ||
	    b_length > a_length + limit)
		return limit + 1;
	for (size_t j = 0; j <= b_length; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a_length; i++) {
		const unsigned int *above = rows[(i + 2) % 3], *before = rows[(i + 1) % 3];
		unsigned int *row = rows[i % 3], lowest = row[0] = i;

		for (size_t j = 1; j <= b_length; j++) {
			bool differs = tolower((unsigned char)a[i - 1]) !=
				       tolower((unsigned char)b[j - 1]);

			row[j] = least(least(above[j], row[j - 1]) + 1, above[j - 1] + differs);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				row[j] = least(row[j], before[j - 2] + 1);
			lowest = least(lowest, row[j]);
		}
		if (lowest > limit)
			return limit + 1;
	}
	return rows[a_length % 3][b_length];
}

void nearest_consider(struct nearest *nearest, const char *keyword, const char *name)
{
	unsigned int limit = least(3, 1 + strlen(nearest->wanted) / 6);
	unsigned int found = distance(nearest->wanted, name, limit);
	size_t at = 0;

	if (found > limit || !*name)
		return;
	for (; at < nearest->count && nearest->best[at].distance <= found; at++) {
		if (strcmp(nearest->best[at].name, name) == 0 &&
		    strcmp(nearest->best[at].keyword, keyword) == 0)
			return;
	}
	if (at == NEAREST_COUNT)
		return;
	nearest->count = least(nearest->count + 1, NEAREST_COUNT);
	memmove(&nearest->best[at + 1], &nearest->best[at],
		(nearest->count - 1 - at) * sizeof(nearest->best[0]));
	nearest->best[at] = (__typeof__(nearest->best[0])){ keyword, name, found };
}

void nearest_format(const struct nearest *nearest, char *out, size_t size)
{
	size_t used = 0;

	*out = '\0';
	for (size_t i = 0; i < nearest->count && used < size; i++) {
		bool last = i + 1 == nearest->count;
		const char *lead = last ? " or" : ",";

		used += snprintf(out + used, size - used, "%s '%s%s'%s",
				 i ? lead : "; did you mean", nearest->best[i].keyword,
				 nearest->best[i].name, last ? "?" : "");
	}
}

static int consider_symbol(const struct symbol *symbol, void *nearest)
{
	nearest_consider(nearest, symbol_keyword(symbol->kind), symbol->name);
	return 0;
}

void nearest_suggest(struct browser *browser, const struct type_name *name, char *out, size_t size)
{
	struct nearest nearest = { .wanted = name->name };
	const char *colon = strchr(name->name, ':');
	struct error unused;

	/* As in a probe's name, or in C++. */
	if (colon) {
		snprintf(out, size, "; a module is named with a backquote: '%s%.*s`%s'",
			 tag_keyword(name->tag), (int)(colon - name->name), name->name,
			 strrchr(name->name, ':') + 1);
		return;
	}
	if (!name->has_module)
		browser_read_stored(browser, NULL, &unused);
	browser_for_each_symbol(browser, name->tag ? TYPE_KINDS : symbol_kinds_of(name),
				consider_symbol, &nearest);
	nearest_format(&nearest, out, size);
}
