// SPDX-License-Identifier: MIT
/* The adapter's way to compressed modules, through a library that it loads at the first need. */
#pragma once

#include "libdtrace/unpack/unpack.h"

/*
 * Loads that library. Call it on the host's own thread, which may hold the dynamic linker's lock.
 * After a success, any thread may call unpacker_run().
 */
int unpacker_load(struct error *err);
int unpacker_run(const struct blob *packed, size_t limit, const char *path, struct blob *out,
		 struct error *err);
