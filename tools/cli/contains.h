// SPDX-License-Identifier: MIT
/* Searches in bytes that need not be a string, such as a file or the output of a program. */
#pragma once

#include <string.h>

#include "cache/base/blob.h"

static inline bool contains_bytes(const struct blob *blob, const void *bytes, size_t size)
{
	return blob->size && memmem(blob->data, blob->size, bytes, size);
}

static inline bool contains_text(const struct blob *blob, const char *text)
{
	return contains_bytes(blob, text, strlen(text));
}
