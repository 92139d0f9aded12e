// SPDX-License-Identifier: MIT
/* Finds out whether the installed DTrace really takes the cache, by having it compile one line. */
#pragma once

#include "cache/base/error.h"

struct trial {
	char *dtrace; /* NULL if there is none */
	enum {
		TRIAL_DECLINED,
		TRIAL_UNCHECKED, /* it ended before it needed kernel types */
		TRIAL_TAKEN,
	} result;
	struct error why_not;
};

/* Nothing is traced, stored or counted. @off_by is as in the settings. Free out->dtrace. */
void trial_run(struct trial *out, const char *off_by);
