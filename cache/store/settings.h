/* SPDX-License-Identifier: MIT */
/*
 * The settings: their defaults, then the configuration file, then the environment. Reading them
 * cannot fail. Whatever is wrong is logged as a warning, with its file and line or its variable,
 * and has no effect.
 */
#pragma once

#include <stdint.h>

#include "cache/base/log.h"

enum setting_id {
	SETTING_CACHE,
	SETTING_MAX_SIZE,
	SETTING_HOOK_MODULES,
	SETTING_COUNT
};

struct setting_origin {
	const char *name;  /* a file or a variable; NULL for the default */
	unsigned int line; /* of the file; or 0 */
};

struct settings {
	const char *off_by; /* the variable or file that turns the cache off, or NULL */
	uint64_t max_size;  /* of a store, in bytes */
	bool hook_modules;  /* the kernel hooks convert modules too */
	struct setting_origin origins[SETTING_COUNT];
};

void settings_load(struct settings *out, const struct log *log);
