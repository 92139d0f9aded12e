/* SPDX-License-Identifier: MIT */
/* What this process holds, to show that something leaves nothing behind. */
#pragma once

#include <stddef.h>

struct usage {
	size_t heap_bytes;
	size_t descriptors;
	size_t entry_mappings;
};

struct usage usage_now(void);
void assert_same_usage(struct usage before);
