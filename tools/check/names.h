// SPDX-License-Identifier: MIT
/* Names of modules, each once, in the order in which they came. A zeroed list is empty. */
#pragma once

#include "cache/base/error.h"
#include "cache/base/vector.h"

typedef VECTOR(char *) name_list;

/* Adds a copy of @name. Returns 0 or -ENOMEM. */
int name_list_add(name_list *names, const char *name);
bool name_list_has(const name_list *names, const char *name);
void name_list_free(name_list *names);

/* Adds the modules that are loaded now. Like DTrace, it goes by the kernel's symbols. */
int name_list_add_loaded_modules(name_list *out, struct error *err);
