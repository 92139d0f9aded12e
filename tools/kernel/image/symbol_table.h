/* SPDX-License-Identifier: MIT */
/*
 * The functions and variables in the symbol table of vmlinux or of one module, without addresses.
 * Each entry is a letter, a name and a NUL. A compiler's suffix is cut off a function's name.
 *
 *	"fvfs_statfs" "vjiffies" "pcpu_number"
 */
#pragma once

#include "cache/base/blob.h"

enum {
	ENTRY_FUNCTION = 'f',
	ENTRY_VARIABLE = 'v',
	ENTRY_PER_CPU = 'p'
};

struct Elf;

/* Both return 0 or -ENOMEM. They pass over what nobody would ask for, such as padding. */
int symbol_table_add(struct blob *table, char letter, const char *name, size_t length);
int symbol_table_add_elf(struct blob *table, struct Elf *elf);

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares a variable. */
#define for_each_entry(entry, table)                                                 \
	for (const char *entry = (const char *)(table)->data;                        \
	     (table)->size && (entry) < (const char *)(table)->data + (table)->size; \
	     (entry) += strlen(entry) + 1)
/* NOLINTEND(bugprone-macro-parentheses) */
