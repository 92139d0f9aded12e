// SPDX-License-Identifier: MIT
#include "tools/check/message.h"

#include "tools/cli/strbuf.h"
#include "tools/enable/runner.h"

#define SCRIPT_FAILED "failed to compile script "
#define PROGRAM_FAILED "invalid probe specifier "
#define OPTION_FAILED "failed to set -"
#define HANDLER_FAILED "failed to establish error handler"
#define BLANKS " \t\n"

static bool skip(const char **text, const char *start)
{
	if (!starts_with(*text, start))
		return false;
	*text += strlen(start);
	return true;
}

/* DTrace's error is the last thing that it prints, and may take several lines. */
static const char *find_error(const char *printed)
{
	const char *line = runner_last_error(printed);

	return line ? line + strlen(DTRACE_ERROR_PREFIX) : NULL;
}

/* D is ASCII, so any other byte is likely the cause, and may be one that a terminal hides. */
static void add_as_one_line(struct strbuf *to, const char *text)
{
	for (; *text; text++) {
		if (*text > ' ' && *text <= '~')
			strbuf_add_char(to, *text);
		else if (!strchr(BLANKS, *text))
			strbuf_printf(to, "\\x%02x", (unsigned char)*text);
		else if (text[1] && !strchr(BLANKS, text[1]))
			strbuf_add_char(to, ' ');
	}
}

/* Reads the tag, the file and the line, of which any may be absent. Returns what follows. */
static const char *read_location(const char *text, struct message *out)
{
	const char *end = strstr(text, "] ");
	char *after;

	if (end && skip(&text, "[")) {
		snprintf(out->tag, sizeof(out->tag), "%.*s", (int)(end - text), text);
		text = end + strlen("] ");
	}
	end = strstr(text, "\", ");
	if (end && skip(&text, "\"")) {
		snprintf(out->file, sizeof(out->file), "%.*s", (int)(end - text), text);
		text = end + strlen("\", ");
	}
	if (skip(&text, "line ")) {
		out->line = strtoul(text, &after, 10);
		text = after + strspn(after, ": ");
	}
	return text;
}

/* The preprocessor has said what is wrong before DTrace says that it has failed. */
static void add_preprocessor_error(struct strbuf *to, const char *printed, const char *error)
{
	const char *cause = strstr(printed, "error: ");

	if (cause && cause < error)
		strbuf_printf(to, ": %.*s", (int)strcspn(cause, "\n"), cause);
}

bool message_read(const char *printed, const char *path, struct message *out)
{
	const char *error = find_error(printed), *text = error;
	struct strbuf words = { 0 };
	bool is_refusal = false;

	snprintf(out->file, sizeof(out->file), "%s", path);
	if (!error) {
		add_as_one_line(&words, runner_last_line(printed));
	} else if (skip(&text, SCRIPT_FAILED) || skip(&text, PROGRAM_FAILED)) {
		if (!skip(&text, path) || !skip(&text, ": "))
			text = error;
		add_as_one_line(&words, read_location(text, out));
		if (!*out->tag)
			add_preprocessor_error(&words, printed, error);
		is_refusal = true;
	} else {
		add_as_one_line(&words, error);
		is_refusal =
			starts_with(error, OPTION_FAILED) || starts_with(error, HANDLER_FAILED);
	}
	out->words = strbuf_take(&words);
	return is_refusal;
}

bool message_has_tag(const struct message *message, const char *tag)
{
	return strcmp(message->tag, tag) == 0;
}

const char *message_required_module(const struct message *message)
{
	const char *text = message->words;

	return skip(&text, "program requires module ") ? text : NULL;
}
