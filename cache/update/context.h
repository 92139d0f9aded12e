/* SPDX-License-Identifier: MIT */
/* What every step of an update is given: the stores, the settings, the log and the threads. */
#pragma once

#include "cache/store/settings.h"
#include "cache/store/store.h"

struct context {
	struct settings settings;
	struct stores stores; /* none while the cache is off */
	struct log log;
	unsigned int threads; /* that may read and convert modules; 0 counts as 1 */

	/* Optional. Called as modules are read, on any thread, one call at a time. */
	void (*progress)(size_t done, size_t total);
};

/* Reads the settings, and logs what is wrong with them. @cache_dir is as for stores_init(). */
int context_init(struct context *context, const char *cache_dir, const struct log *log,
		 struct error *err);
void context_free(struct context *context);
