// SPDX-License-Identifier: MIT
#include "tools/cli/kinds.h"

#include <stdbool.h>
#include <string.h>

static const char *const kind_names[SYMBOL_KIND_COUNT] = {
	"base",	    "typedef",	"struct",     "union",	    "enum",
	"function", "variable", "enumerator", "tracepoint",
};

const char *symbol_kind_name(enum symbol_kind kind)
{
	return kind_names[kind];
}

/* The plural will do too. */
static bool is_word(const char *text, size_t length, const char *word)
{
	if (length == strlen(word) + 1 && (text[length - 1] == 's' || text[length - 1] == 'S'))
		length--;
	return length == strlen(word) && strncasecmp(text, word, length) == 0;
}

static unsigned int parse_one(const char *text, size_t length)
{
	for (int kind = 0; kind < SYMBOL_KIND_COUNT; kind++) {
		if (is_word(text, length, kind_names[kind]))
			return 1u << kind;
	}
	if (is_word(text, length, "func"))
		return KINDS(FUNCTION);
	if (is_word(text, length, "var"))
		return KINDS(VARIABLE);
	return is_word(text, length, "type") ? TYPE_KINDS : 0;
}

unsigned int symbol_kinds_parse(const char *text)
{
	unsigned int kinds = 0;

	for (size_t length; (length = strcspn(text += strspn(text, ", "), ", ")); text += length) {
		if (!parse_one(text, length))
			return 0;
		kinds |= parse_one(text, length);
	}
	return kinds;
}
