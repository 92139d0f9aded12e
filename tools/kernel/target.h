// SPDX-License-Identifier: MIT
/* The kernel that the options name, and the context to work on it in. */
#pragma once

#include "cache/source/source.h"
#include "cache/update/context.h"
#include "tools/cli/name_list.h"
#include "tools/cli/options.h"

/* Whatever is wrong with the settings goes to stderr. */
int target_open_context(const struct options *options, struct context *context, struct error *err);

/* Gives a loaded source. With no option, DTRACE_OPT_BTFPATH decides, as it does for a session. */
int target_open_source(const struct options *options, struct source *source, struct error *err);

/* Lists the module files that --modules or --kernel names, even with --no-modules. */
int target_list_modules(const struct options *options, module_list *out, struct error *err);

/*
 * Adds each release that is installed below the root to @releases, in order of version. @nameless
 * may be NULL, and gets the path of each image whose release cannot be read.
 */
int target_list_installed(const struct options *options, name_list *releases, name_list *nameless,
			  struct error *err);

/* Runs @run with --kernel set to each installed release in turn. Returns an exit status. */
int target_for_each_installed(const struct options *options,
			      int (*run)(const struct options *options, void *arg), void *arg);
