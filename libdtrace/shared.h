/* SPDX-License-Identifier: MIT */
/*
 * The types that the sessions of one kernel share, counted by reference. The running kernel's are
 * kept apart from those of any btfpath, even for the same key. Call these under the lock.
 */
#pragma once

#include "cache/cover.h"
#include "cache/lookup/dicts.h"
#include "libdtrace/dtrace-cache.h"

struct shared_types {
	struct kernel_types types;
	struct parent_dict parent;
	unsigned int sessions;
	bool running;
	bool from_sysfs;
	bool cache_off;
	struct shared_types *next;
};

/* How a session came by its types. */
struct provenance {
	enum dtcache_origin origin;
	struct error reason;
};

/* Takes a reference. A failure leaves all counts as they were. */
int shared_types_get(struct source *source, const struct cover_request *request,
		     struct shared_types **out, struct provenance *provenance, struct error *err);
void shared_types_put(struct shared_types **shared);
