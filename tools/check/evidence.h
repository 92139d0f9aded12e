// SPDX-License-Identifier: MIT
/*
 * The evidence is all that a verdict on one script and one kernel rests on. The steps below add
 * their findings to the verdict. In `check --baseline 6.1 --kernel 6.12 a.d`, ->target is 6.12.
 */
#pragma once

#include "tools/check/compile.h"
#include "tools/check/description.h"
#include "tools/check/verdict.h"
#include "tools/query/path.h"

struct evidence {
	const struct script *script;
	struct compilation compilation;
	struct view target;
	struct view baseline;	     /* its kernel is NULL if there is nothing to compare with */
	const char *why_no_baseline; /* NULL too if the kernel is the baseline itself */
	bool must_compare_members;   /* since warnings count as failures */
	struct verdict *verdict;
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
void judge_probes(const struct evidence *evidence);

/* reads.c */
void judge_arguments(const struct evidence *evidence, const struct clause *clause);

/* members.c; @text is that of a note, such as "xfs`struct xfs_mount.m_sb" */
int judge_members(const struct evidence *evidence, struct error *err);
int follow_member(const struct view *view, const char *text, struct destination *out,
		  struct error *err);

/*
 * probe_advice.c and advice.c: what the model can add to DTrace's error, such as "; did you mean
 * 'a'?"; or nothing.
 */
void advise_on_probe(const struct evidence *evidence, const struct description *description,
		     struct strbuf *out);
void advise_on_error(const struct evidence *evidence, struct strbuf *out);
