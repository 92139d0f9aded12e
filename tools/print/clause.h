/* SPDX-License-Identifier: MIT */
/* The D clauses that trace a function or a tracepoint, with what is known about their probes. */
#pragma once

#include "cache/browse/arguments.h"
#include "tools/print/answer.h"

struct clauses {
	struct arguments arguments;
	char *prototype;
	char *text;  /* whole lines that can be pasted; only comments, if there is no probe */
	char *probe; /* of the first clause; or NULL */
	enum {
		TRACEABLE_UNKNOWN,
		TRACEABLE_YES,
		TRACEABLE_NO
	} traceable;
};

/* Fills a zeroed @out, which is to be freed in any case. Returns 0, -ENOMEM or -ERR_LIMIT. */
int clauses_make(const struct answer *answer, struct clauses *out);
void clauses_free(struct clauses *clauses);
