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

/* What is installed below one root. Releases are in order of version. */
struct installed_kernels {
	name_list releases;
	name_list imageless; /* the releases of which only the modules were found */
	name_list nameless;  /* the path of each image whose release cannot be read */
};

/* Fills the zeroed @out, which is to be freed in any case. */
int target_list_installed(const char *root, struct installed_kernels *out, struct error *err);
void installed_kernels_free(struct installed_kernels *kernels);

/* Runs @run with --kernel set to each installed release in turn. Returns an exit status. */
int target_for_each_installed(const struct options *options,
			      int (*run)(const struct options *options, void *arg), void *arg);

/* True if the source that @options name ships its own archive. DTrace then needs no entry. */
bool target_has_own_types(const struct options *options);
