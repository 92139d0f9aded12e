/* SPDX-License-Identifier: MIT */
/*
 * A symbol is whatever can be asked for by name: a type, a function, a variable, an enumerator or a
 * tracepoint.
 */
#pragma once

#include "tools/cli/kinds.h"
#include "tools/kernel/btf/reader.h"

struct symbol {
	const char *name;
	enum symbol_kind kind;
	const char *module; /* or "vmlinux" */
	const struct btf_reader *btf;
	uint32_t id;	    /* of an enumerator's enum, and of a tracepoint's typedef */
	uint32_t index;	    /* of an enumerator */
	uint64_t path_hash; /* 0 unless path_hash_each() has set it */
};

typedef VECTOR(struct symbol) symbol_list;

/* "struct ", "union ", "enum " or "". */
const char *symbol_keyword(enum symbol_kind kind);

/* The kind of the record @t, or SYMBOL_KIND_COUNT if it can have no name of its own. */
enum symbol_kind symbol_kind_of(const struct btf_type *t);

/* Orders by name, then by kind, then by module with vmlinux first. */
int symbol_compare(const void *left, const void *right);

/* True for a function or a variable that the BTF lacks; see untyped.h. */
static inline bool symbol_is_untyped(const struct symbol *symbol)
{
	return !symbol->id && symbol->kind != SYMBOL_BASE;
}

static inline bool symbol_is_traced(const struct symbol *symbol)
{
	return symbol->kind == SYMBOL_FUNCTION || symbol->kind == SYMBOL_TRACEPOINT;
}

/* False for a type that is only declared. */
bool symbol_is_defined(const struct symbol *symbol);

/* The type that a typedef, a function, a variable or a tracepoint has; any other is its own. */
uint32_t symbol_type(const struct symbol *symbol);

/*
 * Calls @visit for each symbol of these @kinds that @btf itself has, until one returns non-zero.
 * Unless @initial is 0, it may skip names that do not start with that, which is quicker.
 */
typedef int symbol_visitor(const struct symbol *symbol, void *arg);
int symbols_visit_initial(const struct btf_reader *btf, const char *module, unsigned int kinds,
			  char initial, symbol_visitor *visit, void *arg);

#define symbols_visit(btf, module, kinds, visit, arg) \
	symbols_visit_initial(btf, module, kinds, 0, visit, arg)

/*
 * The id of the first definition with this kind and name that @btf itself has after the id @after;
 * or 0. Only one thread may search.
 */
uint32_t symbols_find_next(const struct btf_reader *btf, enum symbol_kind kind, const char *name,
			   uint32_t after);

#define symbols_find_first(btf, kind, name) symbols_find_next(btf, kind, name, 0)

/* True if D can write @name as an identifier. */
bool is_identifier(const char *name);

/* The same for the name of a probe or a module, which may start with a digit. */
bool is_plain_name(const char *name);
