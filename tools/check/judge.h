// SPDX-License-Identifier: MIT
/* Turns what DTrace and the adapter have said of a script into a verdict on one kernel. */
#pragma once

#include "cache/browse/outline.h"
#include "tools/check/baseline.h"
#include "tools/check/compile.h"
#include "tools/check/verdict.h"

struct judge {
	const struct script *script;
	struct browser *kernel;
	bool is_running;
	struct baseline *baseline;
	const struct compilation *there, *here; /* for that kernel, and for the running one */
	struct verdict *verdict;
	struct error *err;
};

/* Each adds to the verdict. It is a failure only if a kernel cannot be read. */
void judge_compilation(const struct judge *judge);
int judge_probes(const struct judge *judge);
int judge_members(const struct judge *judge);

/* What `type` would say of the member that DTrace has last missed, such as "; did you mean…". */
void judge_hint_for_member(const struct judge *judge, struct error *out);

/* False for what only the translators and inlines of DTrace's own library have asked for. */
bool judge_is_of_script(const struct judge *judge, const struct report *report, const char *word);

/* Takes "const " and "volatile " out of the spelling of a type. A script only reads. */
void judge_drop_qualifiers(char *type);

/* A value that a script reads: a member, an argument or a result. */
struct value {
	const struct btf_reader *btf;
	struct member member;
	struct error type; /* without typedefs, as judge_compare_values() has spelt it */
};

/* Returns 1 if their types differ in a way that a script can see, 0 if not, or as an outline. */
int judge_compare_values(struct value *old, struct value *new);
