// SPDX-License-Identifier: MIT
#include "cache/base/blob.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

int blob_reserve(struct blob *blob, size_t more)
{
	size_t capacity;
	uint8_t *data;

	if (blob->data && more <= blob->capacity - blob->size)
		return 0;
	if (more > SIZE_MAX / 2 - blob->size)
		return -ENOMEM;
	capacity = blob->size + more;
	if (capacity < 2 * blob->size)
		capacity = 2 * blob->size;
	data = realloc(blob->data, capacity ?: 1);
	if (!data)
		return -ENOMEM;
	blob->data = data;
	blob->capacity = capacity;
	return 0;
}

int blob_append(struct blob *blob, const void *data, size_t size)
{
	if (blob_reserve(blob, size))
		return -ENOMEM;
	if (size)
		memcpy(blob->data + blob->size, data, size);
	blob->size += size;
	return 0;
}

int blob_printf(struct blob *blob, const char *format, ...)
{
	size_t needed = 1;
	va_list args;
	int length;

	do {
		if (blob_reserve(blob, needed))
			return -ENOMEM;
		va_start(args, format);
		length = vsnprintf((char *)blob->data + blob->size, blob->capacity - blob->size,
				   format, args);
		va_end(args);
		if (length < 0)
			return -ENOMEM;
		needed = (size_t)length + 1;
	} while (needed > blob->capacity - blob->size);
	blob->size += length;
	return 0;
}

void blob_trim(struct blob *blob)
{
	uint8_t *data = realloc(blob->data, blob->size ?: 1);

	if (data) {
		blob->data = data;
		blob->capacity = blob->size;
	}
}

void blob_free(struct blob *blob)
{
	if (blob->mapped)
		munmap(blob->data, blob->size);
	else
		free(blob->data);
	*blob = (struct blob){ 0 };
}
