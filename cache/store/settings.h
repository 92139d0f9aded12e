/* SPDX-License-Identifier: MIT */
/*
 * The settings: their defaults, then the configuration file, then the environment. Reading them
 * cannot fail. Whatever is wrong is logged as a warning, with its file and line or its variable,
 * and has no effect.
 */
#pragma once

#include <stdint.h>

#include "cache/base/log.h"

struct settings {
	const char *off_by; /* the variable or file that turns the cache off, or NULL */
	uint64_t max_size;  /* of a store, in bytes */
	bool hook_modules;  /* the kernel hooks convert modules too */
};

void settings_load(struct settings *out, const struct log *log);

/* The path of the configuration file, which need not exist. */
const char *settings_file(void);
