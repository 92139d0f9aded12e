// SPDX-License-Identifier: MIT
/*
 * Notes the names of modules' functions as libdtrace reads the kernel's symbols, so that the list
 * of traceable functions need not have the kernel print them again. No address is kept.
 */
#pragma once

#include <stdio.h>

#include "cache/functions/symbols.h"

/* Takes the symbols that libdtrace has just opened, or NULL. Returns a stream of the same bytes. */
FILE *symbol_watch(FILE *file);

/* Copies what the latest whole read has given into the zeroed @out, which may stay empty. */
void symbol_watch_get(struct module_symbols *out);
