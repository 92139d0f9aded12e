/* SPDX-License-Identifier: MIT */
/* What the running kernel lets DTrace trace, by the lists in tracefs from which probes are made. */
#pragma once

#include "cache/browse/symbol.h"
#include "cache/update/context.h"

/* Each list is read when it is first needed. Set the context, and zero the rest. */
struct traceable {
	const struct context *context;
	struct traceable_list {
		bool is_tried;
		int status;
		struct error why;
		struct blob text;
	} functions, events;
};

/* A function may be traceable under its own name, and as copies that the compiler has made. */
struct traced_names {
	bool has_own;
	bool has_namesake;	 /* in another module, which a probe without a module matches too */
	VECTOR(char *) suffixes; /* such as ".isra.0" */
};

/* Fills the zeroed @out for a function or a tracepoint. Fails if the list cannot be read. */
int traceable_look_up(struct traceable *traceable, const struct symbol *symbol,
		      struct traced_names *out, struct error *err);
void traced_names_free(struct traced_names *names);
void traceable_free(struct traceable *traceable);
