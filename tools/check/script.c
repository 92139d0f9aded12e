// SPDX-License-Identifier: MIT
#include "tools/check/script.h"

#include <ctype.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "cache/base/text.h"
#include "tools/check/examiner/withheld.h"
#include "tools/check/first_line.h"

#define SCRIPT_SIZE_LIMIT (64 * MIB)

/* DTrace's options, as for getopt(). */
#define OPTIONS ":3:6:aAb:Bc:CD:ef:FGhHi:I:lL:m:n:o:p:P:qs:SU:vVwx:X:Z"
#define OPTIONS_THAT_COMPILE "36bCDfFiILmnPqsUwxXZ"
#define OPTIONS_OF_OTHER_MODES "aAGhlV"

static void add(struct script *script, const char *argument)
{
	xpush(&script->arguments, xstrdup(argument));
}

static int refuse_option(int letter, const char *origin, struct error *err)
{
	if (letter == '?' && optopt == '-')
		return fail(err, EINVAL, "%s: DTrace has no long options, and ours go before --",
			    origin);
	if (letter == '?')
		return fail(err, EINVAL, "%s: DTrace has no option -%c", origin, optopt);
	if (letter == ':')
		return fail(err, EINVAL, "%s: -%c needs a value", origin, optopt);
	if (strchr(OPTIONS_OF_OTHER_MODES, letter))
		return fail(err, EINVAL, "%s: with -%c, DTrace would not trace the script", origin,
			    letter);
	return 0;
}

static void take_option(struct script *script, int letter)
{
	script->has_own_libraries |= letter == 'L';
	script->is_preprocessed |= letter == 'C' || (letter == 'x' && strcmp(optarg, "cpp") == 0);
	if (!strchr(OPTIONS_THAT_COMPILE, letter))
		return;
	add(script, (const char[]){ '-', (char)letter, '\0' });
	if (optarg)
		add(script, optarg);
}

static void take_operands(const word_list *words, const char *but, word_list *out)
{
	for (size_t i = optind; i < words->count; i++) {
		if (words->items[i] != but)
			xpush(out, words->items[i]);
	}
}

static bool compiles_file(const word_list *words, const char *path)
{
	int letter;

	optind = 0;
	while ((letter = getopt((int)words->count, words->items, OPTIONS)) != -1) {
		if (letter == 's' && optarg == path)
			return true;
	}
	return false;
}

/* The kernel puts the script's path after the line's words, so the last option must be -s. */
static int take_first_line(struct script *script, struct first_line *line, word_list *operands,
			   struct error *err)
{
	char *const path = "SCRIPT";
	bool runs_script;
	int letter;

	xpush(&line->words, path);
	runs_script = compiles_file(&line->words, path);
	optind = 0;
	while ((letter = getopt((int)line->words.count, line->words.items, OPTIONS)) != -1) {
		if (refuse_option(letter, script->path, err))
			return -EINVAL;
		/* Of -sq, Linux would make a script called q. That is said once, below. */
		if (optarg != path && (letter != 's' || runs_script))
			take_option(script, letter);
	}
	script->sets_options_by_env = line->sets_options_by_env;
	script->cannot_start = take_ptr(line->cannot_start);
	if (runs_script)
		take_operands(&line->words, path, operands);
	else if (!script->cannot_start)
		script->cannot_start = xstrdup("its last option has to be -s");
	return 0;
}

static int take_extra(struct script *script, char **extra, word_list *operands, struct error *err)
{
	auto_vector word_list words = { 0 };
	int letter;

	xpush(&words, "dtrace");
	while (*extra)
		xpush(&words, *extra++);
	optind = 0;
	while ((letter = getopt((int)words.count, words.items, OPTIONS)) != -1) {
		if (refuse_option(letter, "the arguments for DTrace", err))
			return -EINVAL;
		take_option(script, letter);
	}
	take_operands(&words, NULL, operands);
	return 0;
}

static int take_arguments(struct script *script, char **extra, struct error *err)
{
	const char *text = (const char *)script->text.data;
	cleanup(first_line_free) struct first_line line = { 0 };
	auto_vector word_list operands = { 0 };
	int ret = 0;

	/*
	 * It is only to compile, to list the code of each clause, and to give its errors their
	 * tags.
	 */
	add(script, "dtrace");
	add(script, "-eS");
	add(script, "-xerrtags");
	first_line_read(text, &line);
	if (line.is_of_another_language)
		return fail(err, ERR_MALFORMED, "%s: not a D script: its first line is '%.*s'",
			    script->path, (int)strcspn(text, "\r\n"), text);
	if (line.words.count)
		ret = take_first_line(script, &line, &operands, err);
	if (!ret)
		ret = take_extra(script, extra, &operands, err);
	add(script, "-s");
	add(script, script->path);
	add(script, "--");
	for_each(operand, &operands)
		add(script, *operand);
	xpush(&script->arguments, NULL);
	return ret;
}

/* Returns the first that is set and would have changed the compilation; or NULL. */
static const char *find_withheld_variable(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(withheld_options); i++) {
		const struct withheld_option *option = &withheld_options[i];
		const char *value = option->variable ? getenv(option->variable) : NULL;

		if (value && *value && option->changes_compilation)
			return option->variable;
	}
	return NULL;
}

int script_load(struct script *out, const char *path, char **extra, struct error *err)
{
	int ret = file_load(path, SCRIPT_SIZE_LIMIT, &out->text, err);

	out->path = path;
	if (ret)
		return ret;
	if (out->text.size && memchr(out->text.data, '\0', out->text.size))
		return fail(err, ERR_MALFORMED,
			    "%s: not a D script: it has NUL bytes, as programs and UTF-16 do",
			    path);
	xappend(&out->text, "", 1);
	out->is_preprocessed = getenv("DTRACE_OPT_CPP");
	out->withheld_variable = find_withheld_variable();
	ret = take_arguments(out, extra, err);
	/* The preprocessor takes the mark out. */
	if (!ret && !out->is_preprocessed &&
	    starts_with((const char *)out->text.data, "\xef\xbb\xbf"))
		return fail(
			err, ERR_MALFORMED,
			"%s: starts with a byte order mark, which DTrace refuses: save it without",
			path);
	return ret;
}

void script_free(struct script *script)
{
	name_list_free(&script->arguments);
	blob_free(&script->text);
	free(take_ptr(script->cannot_start));
}

static bool is_of_a_word(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

bool script_mentions(const struct script *script, const char *word)
{
	const char *text = (const char *)script->text.data;

	for (const char *at = text; *word && (at = strstr(at, word)); at++) {
		if ((at == text || !is_of_a_word(at[-1])) && !is_of_a_word(at[strlen(word)]))
			return true;
	}
	return false;
}
