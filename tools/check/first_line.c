// SPDX-License-Identifier: MIT
#include "tools/check/first_line.h"

#include <fnmatch.h>

#include "cache/base/text.h"

#define BLANKS " \t"
#define OTHER_LANGUAGES "@(?(ba|da|k|z|c|tc)sh|perl*|python*|ruby*|?(g|m)awk|bpftrace|stap)"

/* Linux reads no more of a script. */
#define LONGEST_LINE 255

/* Splits in place. Returns the next word and moves @rest past it; or NULL. */
static char *next_word(char **rest, bool heeds_quotes)
{
	char *from = *rest + strspn(*rest, BLANKS "\r"), *to = from, *word = from, quote = 0;

	if (!*from || (heeds_quotes && *from == '#'))
		return NULL;
	for (; *from && (quote || !strchr(BLANKS "\r", *from)); from++) {
		if (quote && *from == quote) {
			quote = 0;
		} else if (heeds_quotes && !quote && (*from == '"' || *from == '\'')) {
			quote = *from;
		} else if (heeds_quotes && quote != '\'' && *from == '\\' && from[1]) {
			if (*++from == '_' && !quote)
				break;
			*to++ = *from == '_' ? ' ' : *from;
		} else {
			*to++ = *from;
		}
	}
	*rest = *from ? from + 1 : from;
	*to = '\0';
	return word;
}

/* Moves @rest past the option by which env splits its argument, if that starts with one. */
static bool skip_split_option(char **rest)
{
	static const char option[] = "--split-string=";
	char *at = *rest + strspn(*rest, BLANKS);

	if (starts_with(at, option))
		*rest = at + strlen(option);
	else if (*at == '-' && at[1 + strspn(at + 1, "iv")] == 'S')
		*rest = strchr(at, 'S') + 1;
	else
		return false;
	return true;
}

/* The line may reach DTrace through env or sudo. Returns how many words there were. */
static int take_words(char *word, char *rest, bool is_split, struct first_line *out)
{
	int count = 0;

	for (; word; word = next_word(&rest, is_split), count++) {
		if (out->words.count || strcmp(basename(word), "dtrace") == 0) {
			xpush(&out->words, word);
		} else {
			out->sets_options_by_env |= starts_with(word, "DTRACE_OPT_");
			out->is_of_another_language |=
				fnmatch(OTHER_LANGUAGES, basename(word), FNM_EXTMATCH) == 0;
		}
	}
	out->is_of_another_language &= !out->words.count;
	return count;
}

void first_line_read(const char *script, struct first_line *out)
{
	const size_t length = strcspn(script, "\n");
	char *rest, *interpreter;
	bool is_split;
	int count;

	if (!starts_with(script, "#!"))
		return;
	rest = out->text = allocated(strndup(script + strlen("#!"), length - strlen("#!")));
	interpreter = next_word(&rest, false);
	if (!interpreter)
		return;
	is_split = strcmp(basename(interpreter), "env") == 0 && skip_split_option(&rest);
	count = take_words(interpreter, rest, is_split, out);
	if (!out->words.count)
		return;
	if (length > LONGEST_LINE)
		out->cannot_start = xasprintf("Linux reads only %d bytes of it", LONGEST_LINE);
	else if (!is_split && script[length - 1] == '\r')
		out->cannot_start =
			xasprintf("it ends in a carriage return: save the file with LF, not CRLF");
	else if (!is_split && count > 2)
		out->cannot_start = xasprintf(
			"Linux passes all that follows %s as one argument: join the options, or "
			"use env -S",
			interpreter);
	else if (access(interpreter, X_OK))
		out->cannot_start = xasprintf("%s: %s", interpreter, strerror(errno));
}

void first_line_free(struct first_line *line)
{
	vector_free(&line->words);
	free(take_ptr(line->text));
	free(take_ptr(line->cannot_start));
}
