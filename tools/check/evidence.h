// SPDX-License-Identifier: MIT
/*
 * The evidence is all that a verdict on one script and one kernel rests on. The steps below add
 * their findings to the verdict. In `check --baseline 6.1 --kernel 6.12 a.d`, ->target is 6.12.
 */
#pragma once

#include "tools/check/compile.h"
#include "tools/check/verdict.h"
#include "tools/check/view.h"
#include "tools/cli/strbuf.h"

struct evidence {
	const struct script *script;
	const struct compilation *compilation;
	struct view target;
	struct view baseline;	     /* its kernel is NULL if there is nothing to compare with */
	const char *why_no_baseline; /* NULL too if the kernel is the baseline itself */
	bool must_compare_members;
	struct verdict *verdict;
	struct error *err;
};

/* A description of the script's that has compiled. */
struct clause {
	struct description description;
	const struct note *matches, *end; /* its NOTE_MATCH, which may be none */
	uint32_t arguments_read;	  /* a bit for each */
};

/* errors.c */
void judge_compilation(const struct evidence *evidence);

/* probes.c */
int judge_probes(const struct evidence *evidence);

/* arguments.c */
int judge_arguments(const struct evidence *evidence, const struct clause *clause);

/* members.c */
int judge_members(const struct evidence *evidence);

/* Adds what `type` would say of the last missing member, such as "; did you mean 'a'?". */
void hint_for_member(const struct evidence *evidence, struct strbuf *out);
