// SPDX-License-Identifier: MIT
#include "tools/cli/strbuf.h"

/* Most texts then need one allocation, and are formatted once. */
#define FIRST_CAPACITY 120

/* Returns where @length bytes and a NUL can be added. */
static char *reserve(struct strbuf *buffer, size_t length)
{
	struct blob *bytes = &buffer->bytes;

	if (!bytes->data && length < FIRST_CAPACITY)
		length = FIRST_CAPACITY - 1;
	if (blob_reserve(bytes, length + 1))
		out_of_memory();
	return (char *)bytes->data + bytes->size;
}

void strbuf_add(struct strbuf *buffer, const char *text)
{
	const size_t length = strlen(text);

	memcpy(reserve(buffer, length), text, length + 1);
	buffer->bytes.size += length;
}

void strbuf_add_char(struct strbuf *buffer, char c)
{
	memcpy(reserve(buffer, 1), (const char[]){ c, '\0' }, 2);
	buffer->bytes.size++;
}

void strbuf_vprintf(struct strbuf *buffer, const char *format, va_list args)
{
	char *end = reserve(buffer, 0);
	const size_t room = buffer->bytes.capacity - buffer->bytes.size;
	va_list copy;
	int length;

	va_copy(copy, args);
	length = vsnprintf(end, room, format, copy);
	va_end(copy);
	if (length < 0)
		out_of_memory();
	if ((size_t)length >= room)
		vsnprintf(reserve(buffer, length), (size_t)length + 1, format, args);
	buffer->bytes.size += length;
}

void strbuf_printf(struct strbuf *buffer, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	strbuf_vprintf(buffer, format, args);
	va_end(args);
}

void strbuf_add_escaped(struct strbuf *buffer, const char *text, enum text_target target)
{
	const size_t size = TEXT_ESCAPED_SIZE(strlen(text) + 1);

	buffer->bytes.size += strlen(text_escape(reserve(buffer, size), size, text, target));
}

char *strbuf_take(struct strbuf *buffer)
{
	/* Even an empty text needs memory for its NUL. */
	strbuf_add(buffer, "");
	return (char *)blob_take(&buffer->bytes).data;
}

void strbuf_clear(struct strbuf *buffer)
{
	buffer->bytes.size = 0;
}

void strbuf_free(struct strbuf *buffer)
{
	blob_free(&buffer->bytes);
}
