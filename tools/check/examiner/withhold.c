// SPDX-License-Identifier: MIT
#include "tools/check/examiner/withhold.h"

#include <fnmatch.h>
#include <string.h>

#include "cache/base/cleanup.h"
#include "libdtrace/adapter/exports.h"
#include "tools/check/examiner/hook.h"
#include "tools/check/examiner/notes.h"
#include "tools/check/examiner/withheld.h"

/* cpp gets their values, and takes one that starts with '@' for a file of further options. */
#define PREPROCESSOR_OPTIONS "@(define|undef|incdir)"

static bool in_pragma;

/* With a value that it must not have, or without one that it needs, DTrace refuses it anyway. */
static const struct withheld_option *find_withheld(const char *name, bool has_value)
{
	for (size_t i = 0; i < ARRAY_SIZE(withheld_options); i++) {
		const struct withheld_option *option = &withheld_options[i];

		if (strcmp(option->name, name) == 0 &&
		    has_value == (option->harmless_value != NULL))
			return option;
	}
	return NULL;
}

int dtrace_setopt(struct dtrace_hdl *dtrace, const char *option, const char *value)
{
	const struct withheld_option *known;
	int ret = 0;

	if (!notes_are_open() || !option)
		return NEXT(dtrace_setopt)(dtrace, option, value);

	if (value && *value == '@' && fnmatch(PREPROCESSOR_OPTIONS, option, FNM_EXTMATCH) == 0) {
		note(NOTE_WITHHELD_OPTION, "%s", option);
		return 0;
	}
	known = find_withheld(option, value != NULL);
	if (!known)
		return NEXT(dtrace_setopt)(dtrace, option, value);
	/* DTrace refuses most of them in a pragma. A harmless value lets it report that. */
	if (in_pragma && value)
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
