// SPDX-License-Identifier: MIT
/*
 * The files of installed modules. A script may name a module that is not loaded, and then gets the
 * types in its file, as it does on a kernel that ships vmlinux.ctfa.
 */
#pragma once

#include "libdtrace/adapter/handle.h"

/* Looks in the modules.dep of the tree that DTrace uses. */
bool module_file_find(const struct handle *handle, const char *module, char path[PATH_MAX]);

/*
 * Returns NULL if the module is loaded, or the handle has another kernel's types. Logs a refusal.
 */
ctf_dict_t *module_file_types(struct handle *handle, const char *module, const char *path);
