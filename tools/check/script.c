// SPDX-License-Identifier: MIT
#include "tools/check/script.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"

#define SCRIPT_SIZE_LIMIT (64 * MIB)

/* DTrace's options, as for getopt(). On a "#!" line, the value of -s is the script itself. */
#define OPTIONS_BUT_S ":3:6:aAb:Bc:CD:ef:FGhHi:I:lL:m:n:o:p:P:qSU:vVwx:X:Z"
#define OPTIONS_THAT_COMPILE "36bCDfFiILmnPqsUwxX"
#define OPTIONS_OF_OTHER_MODES "aAGhlV"

typedef VECTOR(char *) word_list;

static int add(struct script *script, const char *argument)
{
	char *copy = strdup(argument);

	if (copy && vector_push(&script->arguments, copy) == 0)
		return 0;
	free(copy);
	return -ENOMEM;
}

/* The first of @words is the program's name. Leaves optind at the first operand. */
static int take_options(struct script *script, const word_list *words, bool is_first_line,
			struct error *err)
{
	const char *origin = is_first_line ? script->path : "the arguments for DTrace";
	const char *letters = is_first_line ? OPTIONS_BUT_S "s" : OPTIONS_BUT_S "s:";
	int letter;

	optind = 0;
	while ((letter = getopt((int)words->count, words->items, letters)) != -1) {
		if (letter == '?' && optopt == '-')
			return fail(err, EINVAL,
				    "%s: DTrace has no long options, and ours go before --",
				    origin);
		if (letter == '?')
			return fail(err, EINVAL, "%s: DTrace has no option -%c", origin, optopt);
		if (letter == ':')
			return fail(err, EINVAL, "%s: -%c needs a value", origin, optopt);
		if (strchr(OPTIONS_OF_OTHER_MODES, letter))
			return fail(err, EINVAL, "%s: with -%c, DTrace would not trace the script",
				    origin, letter);
		script->allows_missing_probes |= letter == 'Z';
		script->has_own_libraries |= letter == 'L';
		if (!strchr(OPTIONS_THAT_COMPILE, letter) || (letter == 's' && is_first_line))
			continue;
		if (add(script, (const char[]){ '-', (char)letter, '\0' }) ||
		    (optarg && add(script, optarg)))
			return fail_memory(err, script->path);
	}
	return 0;
}

/* The line may reach DTrace through env or sudo. */
static int take_first_line(struct script *script, struct error *err)
{
	const char *text = (const char *)script->text.data;
	auto_free char *line = strndup(text, strcspn(text, "\r\n"));
	auto_vector word_list words = { 0 };
	char *rest;

	if (!line)
		return fail_memory(err, script->path);
	if (strncmp(line, "#!", 2) != 0)
		return 0;
	for (char *word = strtok_r(line + 2, " \t", &rest); word;
	     word = strtok_r(NULL, " \t", &rest)) {
		if ((words.count || strcmp(basename(word), "dtrace") == 0) &&
		    vector_push(&words, word))
			return fail_memory(err, script->path);
	}
	if (!words.count)
		return fail(err, ERR_MALFORMED, "%s: not a D script: its first line is '%.*s'",
			    script->path, (int)strcspn(text, "\r\n"), text);
	return take_options(script, &words, true, err);
}

static int take_extra(struct script *script, char **extra, struct error *err)
{
	auto_vector word_list words = { 0 };
	int ret = vector_push(&words, "dtrace");

	while (!ret && *extra)
		ret = vector_push(&words, *extra++);
	if (ret)
		return fail_memory(err, script->path);
	ret = take_options(script, &words, false, err);
	if (ret)
		return ret;
	ret = add(script, "-s") ?: add(script, script->path) ?: add(script, "--");
	for (size_t i = optind; !ret && i < words.count; i++)
		ret = add(script, words.items[i]);
	return ret ? fail_memory(err, script->path) : 0;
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
	if (blob_append(&out->text, "", 1))
		return fail_memory(err, path);
	if (strncmp((const char *)out->text.data, "\xef\xbb\xbf", 3) == 0)
		return fail(
			err, ERR_MALFORMED,
			"%s: starts with a byte order mark, which DTrace refuses: save it without",
			path);
	return take_first_line(out, err) ?: take_extra(out, extra, err);
}

void script_free(struct script *script)
{
	for_each(argument, &script->arguments)
		free(*argument);
	vector_free(&script->arguments);
	blob_free(&script->text);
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
