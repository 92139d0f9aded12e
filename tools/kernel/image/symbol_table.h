/* SPDX-License-Identifier: MIT */
/*
 * The functions and variables in the symbol table of vmlinux or of one module, without addresses.
 * Each entry is a letter, a name and a NUL. A compiler's suffix is cut off a function's name.
 *
 *	"fvfs_statfs" "vjiffies" "pcpu_number"
 */
#pragma once

#include "tools/cli/allocate.h"

enum {
	ENTRY_FUNCTION = 'f',
	ENTRY_COPY = 'c', /* a function that had such a suffix */
	ENTRY_VARIABLE = 'v',
	ENTRY_PER_CPU = 'p'
};

/* It passes over what nobody would ask for, such as padding. */
void symbol_table_add(struct blob *table, char letter, const char *name, size_t length);

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares a variable. */
#define for_each_entry(entry, table)                                                 \
	for (const char *entry = (const char *)(table)->data;                        \
	     (table)->size && (entry) < (const char *)(table)->data + (table)->size; \
	     (entry) += strlen(entry) + 1)
/* NOLINTEND(bugprone-macro-parentheses) */
