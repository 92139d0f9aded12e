/* SPDX-License-Identifier: MIT */
/* Compressed kernels and modules. Only the command and the unpacker link these libraries. */
#pragma once

#include "cache/base/blob.h"
#include "cache/base/error.h"

/* The compressor whose magic number starts @data, or NULL. */
const char *compression_name(const uint8_t *data, size_t size);

/*
 * Unpacks the streams at the start of @data, to at most @limit bytes. Bytes after them are ignored,
 * since kernels append their size. An unknown compressor or option is -ERR_UNSUPPORTED.
 */
int compression_unpack(const uint8_t *data, size_t size, size_t limit, const char *path,
		       struct blob *out, struct error *err);
