// SPDX-License-Identifier: MIT
/*
 * Puts the launcher in DTrace's place, and takes it away again.
 *
 * With dpkg, /usr/sbin/dtrace is diverted, so that DTrace's package can come, go and be upgraded.
 * Otherwise the launcher goes to /usr/local/sbin, and no packaged file is touched. Each step is
 * chosen by what is there, so a run can be repeated, also after a crash. At no moment is `dtrace`
 * missing. After a failure the earlier steps are undone.
 */
#pragma once

#include <stdbool.h>

#include "cache/base/error.h"

struct diversion {
	const char *root;
	bool dry_run;
	void (*announce)(bool dry_run, const char *step);

	unsigned int steps;	   /* that were needed */
	struct error only_by_name; /* if enabling leaves the full path out, why; otherwise empty */
};

int divert_enable(struct diversion *diversion, struct error *err);
int divert_disable(struct diversion *diversion, struct error *err);
