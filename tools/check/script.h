// SPDX-License-Identifier: MIT
/* A D script, with the arguments that DTrace is to compile it with. Its D is never parsed. */
#pragma once

#include "cache/base/error.h"
#include "tools/cli/name_list.h"

struct script {
	const char *path;
	struct blob text;    /* ends with a NUL */
	name_list arguments; /* all of DTrace's command line, and NULL */
	bool has_own_libraries, is_preprocessed;
	char *cannot_start; /* why its "#!" line would fail; or NULL */
	bool sets_options_by_env;
	const char *withheld_variable; /* one that is set, but kept from DTrace; or NULL */
};

/*
 * Takes DTrace's options from the script's "#!" line and from @extra, which ends with NULL. Those
 * that would start or seize a process, or write a file, are left out. Free @out in any case.
 */
int script_load(struct script *out, const char *path, char **extra, struct error *err);
void script_free(struct script *script);

/* True if @word stands in the script's own text. */
bool script_mentions(const struct script *script, const char *word);
