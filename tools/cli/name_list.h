// SPDX-License-Identifier: MIT
/* Names, each once, in the order in which they came. A zeroed list is empty. */
#pragma once

#include <stdbool.h>

#include "cache/base/vector.h"

typedef VECTOR(char *) name_list;

/* Adds a copy of @name. Returns 0 or -ENOMEM. */
int name_list_add(name_list *names, const char *name);
bool name_list_has(const name_list *names, const char *name);
void name_list_free(name_list *names);
