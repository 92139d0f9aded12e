/* SPDX-License-Identifier: MIT */
/* Makes bytes from files safe to show. Whatever is not plain UTF-8 text becomes \xNN. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

enum text_target {
	TEXT_TERMINAL, /* controls and direction overrides are escaped too */
	TEXT_JSON,     /* C0 controls are left to the JSON writer, which has its own escapes */
};

#define TEXT_ESCAPED_SIZE(length) (4 * (length) + 1)

/* Turns each \xNN of @text back into its byte, in place. */
void text_unescape(char *text);

/* Returns @out. Cuts the text at a character boundary if @size is too small. */
char *text_escape(char *out, size_t size, const char *text, enum text_target target);

static inline bool starts_with(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}
