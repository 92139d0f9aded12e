// SPDX-License-Identifier: MIT
/*
 * A trial finds out what a start of `dtrace` really does, by having it compile one line:
 *
 *	dtrace -Se -n 'BEGIN { trace(sizeof(struct task_struct)); }'
 *
 * The plain start runs it as a user would. If that does not load the adapter, a second start
 * preloads it, as `exec` does.
 */
#pragma once

#include "tools/enable/child.h"

#define TRIAL_LINE "BEGIN { trace(sizeof(struct task_struct)); }"

/* What DTrace says once it has compiled a line under -S, or has failed to. */
#define SAYS_COMPILED "Disassembly of"
#define SAYS_REFUSED "invalid probe specifier"

struct trial {
	char *dtrace;	 /* NULL if there is none */
	bool is_covered; /* a plain start loads the adapter */
	bool is_hidden;	 /* a wrapper keeps the adapter's reports from us */

	/* What becomes of the adapter. If the start is not covered, a second one has loaded it. */
	enum {
		TRIAL_DECLINED,
		TRIAL_UNCHECKED, /* it ended before it needed kernel types */
		TRIAL_TAKEN,
	} result;
	struct error why_not;

	bool compiled;	      /* in the plain start */
	bool needs_cache;     /* only the second start has compiled */
	bool is_unloadable;   /* the loader cannot start it, whoever the user is */
	struct error failure; /* unless it has compiled: why, in DTrace's words if it had any */
};

/* Nothing is traced, stored or counted. Free out->dtrace. */
void trial_run_plain(struct trial *out);

/* Finds out why the plain start has not taken the cache. @off_by is as in the settings. */
void trial_explain(struct trial *out, const char *off_by);

/* True if the adapter has left the types to the kernel's own archive. It still serves the pieces.
 */
bool trial_has_own_types(const struct trial *trial);

/* Gives the error of a DTrace that has ended by itself: in its own words, if it had any. */
void trial_read_failure(const struct child *dtrace, struct error *out);
