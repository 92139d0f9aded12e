// SPDX-License-Identifier: MIT
/* A growing string. A zeroed one is empty. */
#pragma once

#include <stdarg.h>
#include <stdio.h>

#include "cache/base/text.h"
#include "tools/cli/allocate.h"

struct strbuf {
	struct blob bytes; /* a NUL follows them */
};

#define auto_strbuf cleanup(strbuf_free)

/* No argument may point into @buffer. */
void strbuf_add(struct strbuf *buffer, const char *text);
void strbuf_add_char(struct strbuf *buffer, char c);
void strbuf_add_escaped(struct strbuf *buffer, const char *text, enum text_target target);
void strbuf_vprintf(struct strbuf *buffer, const char *format, va_list args)
	__attribute__((format(printf, 2, 0)));
void strbuf_printf(struct strbuf *buffer, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* The whole text, until the next change. */
static inline const char *strbuf_text(const struct strbuf *buffer)
{
	return buffer->bytes.size ? (const char *)buffer->bytes.data : "";
}

static inline size_t strbuf_length(const struct strbuf *buffer)
{
	return buffer->bytes.size;
}

/* Hands the text over to the caller, and leaves @buffer empty. */
char *strbuf_take(struct strbuf *buffer);

/* Both leave it empty. The first keeps the memory for the next text. */
void strbuf_clear(struct strbuf *buffer);
void strbuf_free(struct strbuf *buffer);
