/* SPDX-License-Identifier: MIT */
/*
 * An idiom is D to paste for something that has no probe:
 *
 *	an enum			a table of its names, for @[pid_type__name[arg0]] = count();
 *	a variable without BTF	comments on how to read it, as *(TYPE *)&`jiffies
 */
#pragma once

#include "tools/kernel/btf/symbol.h"

/* Returns whole lines on the heap, or NULL if @symbol is neither. */
char *idiom_of(const struct symbol *symbol);

/* Likewise, for the enum of @enumerator. One without a name goes by its first enumerator. */
char *idiom_of_enum_with(const struct symbol *enumerator);

/* Likewise, for such as "&`jiffies". It is NULL if D cannot reach that variable. */
char *idiom_address_of(const struct symbol *variable);
