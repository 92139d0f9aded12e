// SPDX-License-Identifier: MIT
#include "tools/cli/names.h"

#include "tools/cli/strbuf.h"

static bool is_among(const char *word, const char *const *words)
{
	while (*words && strcmp(word, *words) != 0)
		words++;
	return *words;
}

/* `int long` stays two names: only a sign shows that words are one integer. */
static size_t count_integer_words(char **words)
{
	static const char *const signs[] = { "signed", "unsigned", NULL };
	static const char *const others[] = { "char", "short", "int", "long", NULL };
	size_t count = 0, sign_count = 0;

	while (words[count] &&
	       (is_among(words[count], others) || (!sign_count && is_among(words[count], signs))))
		sign_count += is_among(words[count++], signs);
	return sign_count ? count : 1;
}

char *names_take(char ***operands)
{
	static const char *const leading[] = {
		"struct", "union", "enum", "const", "volatile", NULL
	};
	char **words = *operands;
	struct strbuf text = { 0 };
	size_t count = 0;

	while (words[count + 1] && is_among(words[count], leading))
		count++;
	count += count_integer_words(words + count);
	*operands += count;
	for (size_t i = 0; i < count; i++)
		strbuf_printf(&text, "%s%s", i ? " " : "", words[i]);
	return strbuf_take(&text);
}
