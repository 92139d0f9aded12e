// SPDX-License-Identifier: MIT
/*
 * Times `dtrace -Se` of one line with the cache and without, in turn. That compiles, and traces
 * nothing. The cache is this command's own adapter and a temporary store, which is filled first. So
 * nothing need be installed or enabled, and no store sees a use.
 */
#pragma once

#include "tools/enable/trial.h"
#include "tools/enable/workspace.h"

#define MEASURED_RUNS 3

/* From the start of the process, in milliseconds. */
struct timing {
	int64_t to_compiled, to_end;
};

struct measurement {
	struct trial trial; /* of a start as the user would make it, but with the cache on */
	char *own_preload;  /* LD_PRELOAD as the user has it; or NULL */

	/* What measurement_run() finds: */
	const char *line;
	struct error no_fbt;		 /* DTrace's error, if the line can have no fbt probe */
	struct error no_pieces;		 /* why the list of traceable functions was not stored */
	struct timing with_cache, alone; /* the medians */
};

/*
 * Fails unless DTrace compiles, and can be given the cache. Changes our environment. Free the
 * zeroed
 * @out in any case.
 */
int measurement_prepare(struct measurement *out, struct error *err);
int measurement_run(struct measurement *measurement, struct error *err);
void measurement_free(struct measurement *measurement);
