// SPDX-License-Identifier: MIT
/*
 * A growing string. A zeroed one is empty. Once memory has run out it ignores all that is added,
 * and gives no text, so the caller checks once, at the end:
 *
 *	auto_strbuf struct strbuf text = { 0 };
 *
 *	strbuf_add(&text, "struct ");
 *	strbuf_printf(&text, "%s:%u", name, bits);
 *	if (!strbuf_text(&text))
 *		return -ENOMEM;
 */
#pragma once

#include <stdarg.h>

#include "cache/base/blob.h"

struct strbuf {
	struct blob bytes; /* a NUL follows them */
	bool failed;
};

#define auto_strbuf cleanup(strbuf_free)

/* No argument may point into @buffer. */
void strbuf_add(struct strbuf *buffer, const char *text);
void strbuf_add_char(struct strbuf *buffer, char c);
void strbuf_printf(struct strbuf *buffer, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
void strbuf_vprintf(struct strbuf *buffer, const char *format, va_list args)
	__attribute__((format(printf, 2, 0)));

/* Adds @text as text_escape() makes it safe for a terminal. */
void strbuf_add_escaped(struct strbuf *buffer, const char *text);

/* The whole text, until the next change; or NULL if memory has run out. */
static inline const char *strbuf_text(const struct strbuf *buffer)
{
	if (buffer->failed)
		return NULL;
	return buffer->bytes.size ? (const char *)buffer->bytes.data : "";
}

static inline size_t strbuf_length(const struct strbuf *buffer)
{
	return buffer->bytes.size;
}

/* Hands the text over to the caller, and leaves @buffer empty. Gives NULL with -ENOMEM. */
int strbuf_take(struct strbuf *buffer, char **out);

/* Both leave it empty, and forget a failure. The first keeps the memory for the next text. */
void strbuf_clear(struct strbuf *buffer);
void strbuf_free(struct strbuf *buffer);
