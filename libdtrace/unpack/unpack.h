/* SPDX-License-Identifier: MIT */
/*
 * The unpacker is a library of its own, beside the adapter. That loads it only for a compressed
 * module that a script names, so that no other start of DTrace loads a decompressor.
 */
#pragma once

#include "cache/base/error.h"

#define UNPACKER_NAME "dtrace-cache-unpack.so"

/* Returns a descriptor of a file in memory with what @path unpacks to, or a failure. */
__attribute__((visibility("default"))) int dtcache_unpack(const char *path, struct error *err);
