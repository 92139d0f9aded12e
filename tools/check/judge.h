// SPDX-License-Identifier: MIT
/* Turns what DTrace and the examiner have said of a script into a verdict on one kernel. */
#pragma once

#include "tools/check/compile.h"
#include "tools/check/verdict.h"

/* The kernel for which the scripts are taken to be written. */
struct baseline {
	struct kernel *kernel; /* NULL if the default one cannot be read */
	struct error why_not;
	bool is_needed_for_warnings; /* since they count as failures */
};

/* @named are the modules that the script names. It is a failure only if a kernel cannot be read. */
int judge_script(const struct script *script, const struct compilation *compilation,
		 struct kernel *kernel, const struct baseline *baseline, const name_list *named,
		 struct verdict *out, struct error *err);
