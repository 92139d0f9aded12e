// SPDX-License-Identifier: MIT
/*
 * Entries lack the names of functions, per-CPU variables and wide enumerators, so a search for one
 * would have to unpack every module. The first such search leaves those names beside the entry, and
 * later ones unpack only the modules that match. A module's names count only while its file has the
 * same inode, size and time of change. An index that is missing or damaged costs time alone.
 */
#pragma once

#include "cache/lookup/query/browser.h"

typedef bool name_test(const char *name, const void *arg);

/* Reads the exact form of each module that may have such a name, for which @is_wanted holds. */
int name_index_read_modules(struct browser *browser, name_test *is_wanted, const void *arg,
			    struct error *err);
