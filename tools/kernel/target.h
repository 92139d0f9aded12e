// SPDX-License-Identifier: MIT
/* The kernel that the options name, and the context to work on it in. */
#pragma once

#include "cache/update/context.h"
#include "tools/kernel/model.h"
#include "tools/cli/options.h"
#include "tools/kernel/package/installed.h"

/* Whatever is wrong with the settings goes to stderr. */
int target_open_context(const struct options *options, struct context *context, struct error *err);

/* Gives a loaded source. With no option, DTRACE_OPT_BTFPATH decides, as it does for a session. */
int target_open_source(const struct options *options, struct source *source, struct error *err);

/* Lists the module files that --modules or --kernel names, even with --no-modules. */
int target_list_modules(const struct options *options, module_list *out, struct error *err);

/*
 * Opens the same source for questions, and keeps its image. It also takes an entry, whichever
 * option names it.
 */
int target_open_browser(const struct options *options, const struct context *context,
			struct browser *browser, struct error *err);

struct browser_settings target_browser_settings(const struct options *options,
						const struct context *context);

/* Runs @run with --kernel set to each installed release in turn. Returns an exit status. */
int target_for_each_installed(const struct options *options,
			      int (*run)(const struct options *options, void *arg), void *arg);
