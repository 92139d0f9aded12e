// SPDX-License-Identifier: MIT
/* Checks many scripts on one kernel, which is staged once. Several DTraces compile side by side. */
#pragma once

#include "tools/check/evidence.h"

struct batch {
	struct compiler *compiler;
	struct kernel *kernel;
	const char *cache_dir; /* or NULL */

	struct kernel *baseline; /* for which the scripts are written; NULL if it cannot be read */
	const char *why_no_baseline;

	const struct script *scripts;
	struct verdict *verdicts; /* one for each script, zeroed */
	size_t count;
};

/* Fails only if the kernel cannot be staged. Trouble with a script goes into its verdict. */
int batch_run(const struct batch *batch, struct error *err);
