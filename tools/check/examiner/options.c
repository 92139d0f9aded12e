// SPDX-License-Identifier: MIT
#include "tools/check/examiner/options.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "cache/base/cleanup.h"
#include "libdtrace/adapter/exports.h"
#include "tools/check/examiner/hook.h"
#include "tools/check/examiner/notes.h"

#define NOWHERE "/dev/null"

/* A preprocessor that goes on after an error may never end, as in a header that includes itself. */
#define CPP_ARGUMENT "-Wfatal-errors"

/* cpp gets their values, and takes one that starts with '@' for a file of further options. */
#define PREPROCESSOR_OPTIONS "@(define|undef|incdir)"

static const struct withheld {
	const char *name;
	const char *harmless_value;
	bool changes_compilation;
} withheld[] = {
	{ "cpppath", "cpp", true },	    { "cppargs", CPP_ARGUMENT, true },
	{ "btfpath", NOWHERE, true },	    { "ctfpath", NOWHERE, true },
	{ "modpath", NOWHERE, true },	    { "ldpath", "ld", false },
	{ "ctypes", NOWHERE, false },	    { "dtypes", NOWHERE, false },
	{ "dofstashpath", NOWHERE, false },
};

static bool in_pragma;

static const struct withheld *find_withheld(const char *option)
{
	for (size_t i = 0; i < ARRAY_SIZE(withheld); i++) {
		if (strcmp(withheld[i].name, option) == 0)
			return &withheld[i];
	}
	return NULL;
}

int dtrace_setopt(struct dtrace_hdl *dtrace, const char *option, const char *value)
{
	const struct withheld *known = option && value ? find_withheld(option) : NULL;
	int ret = 0;

	if (!notes_are_open() || !option)
		return NEXT(dtrace_setopt)(dtrace, option, value);
	if (!value && strcmp(option, "core") == 0)
		return 0;
	if (value && *value == '@' && fnmatch(PREPROCESSOR_OPTIONS, option, FNM_EXTMATCH) == 0) {
		note(NOTE_WITHHELD_OPTION, "%s", option);
		return 0;
	}
	if (!known)
		return NEXT(dtrace_setopt)(dtrace, option, value);
	/* DTrace takes most of them only before it compiles, and has to say so itself. */
	if (in_pragma)
		ret = real.setopt(dtrace, option, known->harmless_value);
	if (ret == 0 && known->changes_compilation)
		note(NOTE_WITHHELD_OPTION, "%s", option);
	return ret;
}

void options_attach(struct dtrace_hdl *dtrace)
{
	HOOK(dtrace_setopt, dtrace_setopt);
	real.setopt(dtrace, "cppargs", CPP_ARGUMENT);
	/* There DTrace would find this machine's processes with USDT probes, and seize them. */
	real.setopt(dtrace, "dofstashpath", NOWHERE);
}

void options_set_compiling(bool is_compiling)
{
	in_pragma = is_compiling;
}
