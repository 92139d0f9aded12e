/* SPDX-License-Identifier: MIT */
/* The switch that turns the cache off. */
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static inline bool cache_is_off(void)
{
	const char *value = secure_getenv("DTRACE_CACHE");

	return value && (strcasecmp(value, "off") == 0 || strcmp(value, "0") == 0);
}
