// SPDX-License-Identifier: MIT
/* A probe description, or the name of one probe. An empty field matches anything. */
#pragma once

#include "tools/kernel/view.h"

struct description {
	const char *text, *provider, *module, *function, *name;
	bool has_functions, has_syscalls, has_tracepoints; /* it may match the probes of those */
	char fields[PATH_MAX];
};

void description_split(const char *text, struct description *out);
bool field_is_exact(const char *field);
bool field_matches(const char *field, const char *name);

/* Why the kernel may have probes for @description that DTrace has not seen; or NULL. */
const char *description_gap(const struct description *description, const struct view *view);
