/* SPDX-License-Identifier: MIT */
/* Compressed kernels and modules. Only the command links these libraries. */
#pragma once

#include "cache/base/blob.h"
#include "cache/base/error.h"

/* The compressor whose magic number starts @data, whether it can be read or not; or NULL. */
const char *compression_name(const uint8_t *data, size_t size);

/*
 * Unpacks the gzip, xz, zstd or lz4 stream at the start of @data, up to LIMIT_UNPACKED_SIZE. What
 * follows the stream is let be: kernels append their size. Any other compressor is -ENOTSUP.
 */
int compression_unpack(const uint8_t *data, size_t size, const char *path, struct blob *out,
		       struct error *err);

/* Compresses a CTF dictionary in the way that libctf reads. Returns 0 or -ENOMEM. */
int compression_pack_dict(struct blob *dict);
