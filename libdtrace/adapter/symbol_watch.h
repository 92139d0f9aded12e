// SPDX-License-Identifier: MIT
/*
 * Hashes the names of modules' functions while libdtrace reads /proc/kallsyms. The list of
 * traceable functions needs those hashes, and a second read would cost a sixth of a start. No
 * address is kept.
 */
#pragma once

#include <stdio.h>

#include "cache/functions/symbols.h"

/* Takes the symbols that libdtrace has just opened, or NULL. Returns a stream of the same bytes. */
FILE *symbol_watch(FILE *file);

/* Copies what the latest whole read has given into the zeroed @out, which may stay empty. */
void symbol_watch_get(struct module_symbols *out);
