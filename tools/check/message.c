// SPDX-License-Identifier: MIT
#include "tools/check/message.h"

#include <stdio.h>
#include <stdlib.h>

#include "cache/base/text.h"
#include "tools/launch/runner.h"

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
static void set_as_one_line(struct error *out, const char *text)
{
	char *to = out->text;

	for (; *text && to < out->text + sizeof(out->text) - sizeof("\\xNN"); text++) {
		if (!strchr(BLANKS, *text))
			to += sprintf(to, *text > ' ' && *text <= '~' ? "%c" : "\\x%02x",
				      (unsigned char)*text);
		else if (text[1] && !strchr(BLANKS, text[1]))
			*to++ = ' ';
	}
	*to = '\0';
}

/* Takes apart such as `[D_SYNTAX] "io.d", line 3: syntax error`, of which any part may be absent.
 */
static void read_error(const char *text, struct message *out)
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
	set_as_one_line(&out->words, text);
}

/* The preprocessor has said what is wrong before DTrace says that it has failed. */
static void add_preprocessor_error(const char *printed, const char *error, struct message *out)
{
	const char *cause = strstr(printed, "error: ");

	if (!*out->tag && cause && cause < error)
		error_set(&out->words, "%s: %.*s", out->words.text, (int)strcspn(cause, "\n"),
			  cause);
}

bool message_read(const char *printed, const char *path, struct message *out)
{
	const char *error = find_error(printed), *text = error;

	*out = (struct message){ 0 };
	snprintf(out->file, sizeof(out->file), "%s", path);
	if (error && (skip(&text, SCRIPT_FAILED) || skip(&text, PROGRAM_FAILED))) {
		read_error(skip(&text, path) && skip(&text, ": ") ? text : error, out);
		add_preprocessor_error(printed, error, out);
		return true;
	}
	set_as_one_line(&out->words, error ? error : runner_last_line(printed));
	return error && (starts_with(error, OPTION_FAILED) || starts_with(error, HANDLER_FAILED));
}

bool message_has_tag(const struct message *message, const char *tag)
{
	return strcmp(message->tag, tag) == 0;
}

const char *message_required_module(const struct message *message)
{
	const char *text = message->words.text;

	return skip(&text, "program requires module ") ? text : NULL;
}
