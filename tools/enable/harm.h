// SPDX-License-Identifier: MIT
/* Whether the front does harm, which is that DTrace gets less far with it than without. */
#pragma once

#include "tools/enable/placing.h"
#include "tools/enable/trial.h"

/* What DTrace has done with the front in place. Free trial.dtrace. */
struct showing {
	bool was_tried; /* there was a DTrace to ask */
	bool has_failed;
	bool is_harmed; /* it has failed only with the front */
	struct error failure;
	struct trial trial; /* if it was asked to compile */
};

/* A quick look: true if the packaged DTrace prints its version without the front, and not with. */
bool harm_is_suspected(const struct front *front);

/* True if harm_check() would have a DTrace to ask. */
bool harm_can_be_checked(const struct front *front);

/*
 * Asks the system's DTrace for its version and, if the root is ours, to compile.
 * Whatever fails is tried again without the front. If it then works, this fails, and leaves the
 * front out. Otherwise the front is at @place again. @out is zeroed.
 */
int harm_check(struct front *front, const struct placement *place, struct showing *out,
	       struct error *err);
