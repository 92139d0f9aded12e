/* SPDX-License-Identifier: MIT */
/*
 * The workaround for Debian's dtrace 2.0.7-3. Its test of the archive's file name is inverted, so
 * the only ctfpath that it opens is the empty one. That path is answered with a stub.
 */
#pragma once

#include "libdtrace/adapter/handle.h"

/* The serial number in that stub: the empty path does not tell which handle asks. */
#define DEBIAN_SERIAL 0

/* True if the libdtrace in this process is that build. */
bool debian_takes_no_name(void);

/* It has libctf report errors into a field of the handle that asks. Call this under the lock. */
bool debian_is_asking(const struct handle *handle, const int *error);
