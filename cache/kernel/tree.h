/* SPDX-License-Identifier: MIT */
/* A tree of module files, such as /lib/modules/RELEASE. */
#pragma once

#include "cache/source/modules.h"

/*
 * Lists every module below @dir. As for depmod, updates/ wins over extra/, that over the rest, and
 * the rest over weak-updates/. Links to files are resolved inside @root, of which @dir must be a
 * part unless it is "/". Links to directories are not followed.
 */
int tree_list_modules(struct module_list *list, const char *root, const char *dir,
		      struct error *err);
