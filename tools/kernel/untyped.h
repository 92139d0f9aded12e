/* SPDX-License-Identifier: MIT */
/*
 * The functions and variables that a kernel's symbol tables have, and its BTF lacks. pahole leaves
 * out functions whose arguments the compiler has moved, and all variables but the per-CPU ones.
 * Each is a symbol whose id is 0. A function stands for its copies too, such as "name.isra.0".
 *
 * The symbol tables take longer to read than the BTF, so they are read last, and only if they can
 * change the answer.
 */
#pragma once

#include "cache/lookup/type_name.h"
#include "tools/kernel/model.h"

/* The bits of such a symbol's ->index. */
enum {
	UNTYPED_PER_CPU = 1,  /* so the symbol is no address */
	UNTYPED_REPEATED = 2, /* its module has several of that name */
};

/* False if the source is bare BTF or an entry, or if its symbols cannot be read. */
bool untyped_are_known(struct kernel *kernel);

/*
 * These add to @symbols, which must have the typed ones already, and sort it if it has grown. The
 * first adds those called @name. The second adds all, once every module has been read.
 */
int untyped_add_named(struct kernel *kernel, const struct type_name *name, unsigned int kinds,
		      symbol_list *symbols, struct error *err);
void untyped_add_all(struct kernel *kernel, unsigned int kinds, symbol_list *symbols);

/* True if the symbols of @part, which has been read, have this very name. A copy does not count. */
bool part_has_symbol(struct kernel *kernel, struct part *part, const char *name);
