// SPDX-License-Identifier: MIT
/* Names, each once, in the order in which they came. A zeroed list is empty. */
#pragma once

#include "tools/cli/allocate.h"

typedef VECTOR(char *) name_list;

/* Adds a copy of @name. */
void name_list_add(name_list *names, const char *name);
bool name_list_has(const name_list *names, const char *name);
void name_list_free(name_list *names);

/* For sorting and searching an array of strings, and one of uint64_t. */
int compare_strings(const void *left, const void *right);
int compare_numbers(const void *left, const void *right);
