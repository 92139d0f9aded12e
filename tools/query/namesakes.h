/* SPDX-License-Identifier: MIT */
/*
 * Decides which symbol of one kernel has become which of another. Only namesakes are paired:
 * symbols of one name and kind, such as the `struct entry` of each of two modules. They are paired
 * in the same module if they are there, and otherwise wherever they have moved to.
 *
 * A type is the same type in every module that defines it alike, so one module more or fewer is no
 * change. Each function, variable and tracepoint is a thing of its own in each module. Equal copies
 * within one module count once: some BTF has a weak function beside the one that replaces it.
 */
#pragma once

#include "tools/kernel/btf/outline.h"

struct pair {
	const struct symbol *old, *new; /* one is NULL for a symbol that was added or removed */
	bool differ;
	bool is_one_of_several; /* the module that lacks it has another of that name */
};

/* Anything but 0 ends the pairing. */
typedef int pair_visitor(struct pair pair, void *arg);

/* Sorts both lists, and visits the pairs in that order. Of equal pairs, only the first comes. */
int namesakes_pair(symbol_list *old, symbol_list *new, unsigned int ignored, pair_visitor *visit,
		   void *arg, struct error *err);
