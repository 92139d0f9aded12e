/* SPDX-License-Identifier: MIT */
/*
 * The unpacker is a library of its own, beside the adapter. The adapter loads it only to read a
 * compressed module, so that other starts of DTrace load no decompressor.
 */
#pragma once

#include "cache/base/blob.h"
#include "cache/base/error.h"

#define UNPACKER_NAME "dtrace-cache-unpack.so"

/* @path is for messages. */
__attribute__((visibility("default"))) int dtcache_unpack_bytes(const struct blob *packed,
								size_t limit, const char *path,
								struct blob *out,
								struct error *err);
