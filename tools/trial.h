/* SPDX-License-Identifier: MIT */
/* Finds out whether the installed DTrace really takes the cache, by having it compile one line. */
#pragma once

#include <stdbool.h>

#include "cache/base/error.h"

struct trial {
	char *dtrace; /* NULL if there is none */
	bool linked;  /* plain `dtrace` goes through our link */
	bool takes_cache;
	struct error why_not;
};

/* Nothing is traced, and nothing is stored. The caller frees out->dtrace. */
void trial_run(struct trial *out);
