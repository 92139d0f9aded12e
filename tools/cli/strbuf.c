// SPDX-License-Identifier: MIT
#include "tools/cli/strbuf.h"

#include <stdio.h>

#include "cache/base/text.h"

/* Most texts then need one allocation, and are formatted once. */
#define FIRST_CAPACITY 120

/* Returns where @length bytes and a NUL can be added; or NULL. */
static char *reserve(struct strbuf *buffer, size_t length)
{
	struct blob *bytes = &buffer->bytes;

	if (!bytes->data && length < FIRST_CAPACITY)
		length = FIRST_CAPACITY - 1;
	if (buffer->failed || blob_reserve(bytes, length + 1)) {
		buffer->failed = true;
		return NULL;
	}
	return (char *)bytes->data + bytes->size;
}

void strbuf_add(struct strbuf *buffer, const char *text)
{
	const size_t length = strlen(text);
	char *end = reserve(buffer, length);

	if (!end)
		return;
	memcpy(end, text, length + 1);
	buffer->bytes.size += length;
}

void strbuf_add_char(struct strbuf *buffer, char c)
{
	char *end = reserve(buffer, 1);

	if (!end)
		return;
	end[0] = c;
	end[1] = '\0';
	buffer->bytes.size++;
}

void strbuf_vprintf(struct strbuf *buffer, const char *format, va_list args)
{
	char *end = reserve(buffer, 0);
	va_list copy;
	size_t room;
	int length;

	if (!end)
		return;
	room = buffer->bytes.capacity - buffer->bytes.size;
	va_copy(copy, args);
	length = vsnprintf(end, room, format, copy);
	va_end(copy);
	if (length >= 0 && (size_t)length >= room) {
		end = reserve(buffer, length);
		length = end ? vsnprintf(end, (size_t)length + 1, format, args) : -1;
	}
	if (length < 0)
		buffer->failed = true;
	else
		buffer->bytes.size += length;
}

void strbuf_printf(struct strbuf *buffer, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	strbuf_vprintf(buffer, format, args);
	va_end(args);
}

void strbuf_add_escaped(struct strbuf *buffer, const char *text)
{
	const size_t size = TEXT_ESCAPED_SIZE(strlen(text) + 1);
	char *end = reserve(buffer, size);

	if (end)
		buffer->bytes.size += strlen(text_escape(end, size, text, TEXT_TERMINAL));
}

int strbuf_take(struct strbuf *buffer, char **out)
{
	/* Even an empty text needs memory for its NUL. */
	strbuf_add(buffer, "");
	*out = buffer->failed ? NULL : (char *)take_ptr(buffer->bytes.data);
	strbuf_free(buffer);
	return *out ? 0 : -ENOMEM;
}

void strbuf_clear(struct strbuf *buffer)
{
	buffer->bytes.size = 0;
	buffer->failed = false;
}

void strbuf_free(struct strbuf *buffer)
{
	blob_free(&buffer->bytes);
	buffer->failed = false;
}
