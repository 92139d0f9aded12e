// SPDX-License-Identifier: MIT
/*
 * The options that `check` keeps from DTrace, because they start programs, write files, or would
 * replace the kernel that is checked. The examiner drops them from the command line and from
 * pragmas. Variables of the environment bypass the examiner, so `check` itself unsets those.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define NOWHERE "/dev/null"

/* A preprocessor that goes on after an error may never end, as in a header that includes itself. */
#define CPP_ARGUMENT "-Wfatal-errors"

static const struct withheld_option {
	const char *name;
	const char *variable;	    /* NULL if the user's environment may still set the option */
	const char *harmless_value; /* NULL if the option takes no value */
	bool changes_compilation;   /* so the verdict says that it was left out */
} withheld_options[] = {
	{ "cpppath", NULL, "cpp", true },
	{ "cppargs", NULL, CPP_ARGUMENT, true },
	{ "btfpath", "DTRACE_OPT_BTFPATH", NOWHERE, true },
	{ "ctfpath", "DTRACE_OPT_CTFPATH", NOWHERE, true },
	{ "modpath", "DTRACE_OPT_MODPATH", NOWHERE, true },
	{ "ldpath", NULL, "ld", false },
	{ "ctypes", "DTRACE_OPT_CTYPES", NOWHERE, false },
	{ "dtypes", "DTRACE_OPT_DTYPES", NOWHERE, false },
	{ "dofstashpath", "DTRACE_OPT_DOFSTASHPATH", NOWHERE, false },
	{ "core", "DTRACE_OPT_CORE", NULL, false },
};
