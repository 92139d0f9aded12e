/* SPDX-License-Identifier: MIT */
/* Under which names a kernel lets DTrace trace a function or a tracepoint. */
#pragma once

#include "tools/kernel/lists.h"

/* A function may be traceable under its own name, and as copies that the compiler has made. */
struct traced_names {
	bool has_own;
	bool has_namesake;	 /* in another module, which a probe without a module matches too */
	VECTOR(char *) suffixes; /* such as ".isra.0" */
};

/* Fills the zeroed @out. Fails as the lists do. */
int traceable_look_up(struct probe_lists *lists, const struct symbol *symbol,
		      struct traced_names *out, struct error *err);
void traced_names_free(struct traced_names *names);
