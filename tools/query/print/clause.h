/* SPDX-License-Identifier: MIT */
/* The D clauses for a function, a tracepoint or an event, and what is known of their probes. */
#pragma once

#include "tools/cli/json.h"
#include "tools/query/event.h"

struct clauses {
	struct arguments arguments;
	char *prototype; /* NULL if it is unknown, and for an event */
	char *text;	 /* whole lines that can be pasted; only comments, if there is no probe */
	char *probe;	 /* of the first clause; or NULL */
	enum {
		TRACEABLE_UNKNOWN,
		TRACEABLE_YES,
		TRACEABLE_NO
	} traceable;
};

/*
 * Both fill a zeroed @out, which is to be freed in any case, and return 0, -ENOMEM or -ERR_LIMIT.
 * @suffix is the compiler's, if one was asked for.
 */
int clauses_of_symbol(const struct symbol *symbol, const char *suffix, struct probe_lists *lists,
		      struct clauses *out);
int clauses_of_event(const struct event *event, struct clauses *out);
void clauses_free(struct clauses *clauses);

/* The manual page lists the fields. */
void clauses_to_json(const struct clauses *clauses, json_object *to);
