/* SPDX-License-Identifier: MIT */
/*
 * Owned bytes: a growable heap buffer or a read-only mapping. A zeroed blob is empty and valid.
 * Functions return 0 or -ENOMEM, and leave the blob as it was on failure.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "cache/base/cleanup.h"

struct blob {
	uint8_t *data;
	size_t size;
	size_t capacity;
	bool mapped;
};

#define auto_blob cleanup(blob_free)

/* Makes room for @more bytes after the current size. */
int blob_reserve(struct blob *blob, size_t more);
int blob_append(struct blob *blob, const void *data, size_t size);

/* Appends text. A NUL follows it, but does not count in the size. */
int blob_printf(struct blob *blob, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Returns unused room to the allocator. */
void blob_trim(struct blob *blob);
void blob_free(struct blob *blob);

static inline struct blob blob_take(struct blob *blob)
{
	struct blob taken = *blob;

	*blob = (struct blob){ 0 };
	return taken;
}
