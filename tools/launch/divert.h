// SPDX-License-Identifier: MIT
/*
 * Puts the launcher in DTrace's place, and takes it away again.
 *
 * With dpkg, /usr/sbin/dtrace is diverted, so that DTrace's package can come, go and be upgraded.
 * Otherwise the launcher goes to /usr/local/sbin, and no packaged file is touched. Each step is
 * chosen by what is there, so a run can be repeated, also after a crash. At no moment is `dtrace`
 * missing, and no program is ever lost (spot.h). After a failure the earlier steps are undone.
 *
 * One run waits for another, and for dpkg. In a state that none of ours can have left, nothing is
 * changed, and the error says what was found.
 */
#pragma once

#include <stdbool.h>

#include "cache/base/error.h"

struct diversion {
	const char *root;
	bool dry_run;
	void (*announce)(bool dry_run, const char *step);

	unsigned int steps; /* that were needed */

	/* What divert_enable() does not achieve: */
	struct error only_by_name; /* why the full path is left out; or empty */
	const char *shadowed_by;   /* another dtrace that comes first on the usual PATH; or NULL */
	bool dtrace_is_absent;

	/* Nor divert_disable(): */
	bool launcher_is_left;	 /* since somebody else has put it in DTrace's place */
	bool had_local_launcher; /* which scripts may name */
};

int divert_enable(struct diversion *diversion, struct error *err);
int divert_disable(struct diversion *diversion, struct error *err);
