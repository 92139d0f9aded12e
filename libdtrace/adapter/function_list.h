// SPDX-License-Identifier: MIT
/* Answers libdtrace's read of the list of traceable functions, from its pieces if it can. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

bool function_list_is_at(const char *path);

/*
 * Takes over @file, the kernel's list that libdtrace has just opened, or NULL. Returns a stream of
 * the same bytes, which is @file itself after any failure.
 */
FILE *function_list_read(const char *path, FILE *file);
