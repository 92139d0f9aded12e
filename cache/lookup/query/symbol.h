/* SPDX-License-Identifier: MIT */
/* A symbol is whatever has a name in BTF: a type, a function, a variable or an enumerator. */
#pragma once

#include "cache/lookup/query/browser.h"
#include "cache/lookup/type_name.h"

/* In the order in which a bare word is tried. */
enum symbol_kind {
	SYMBOL_BASE, /* an integer or a float */
	SYMBOL_TYPEDEF,
	SYMBOL_STRUCT,
	SYMBOL_UNION,
	SYMBOL_ENUM,
	SYMBOL_FUNCTION,
	SYMBOL_VARIABLE,
	SYMBOL_ENUMERATOR,
	SYMBOL_KIND_COUNT
};

#define KINDS(kind) (1u << SYMBOL_##kind)
#define TYPE_KINDS (KINDS(BASE) | KINDS(TYPEDEF) | KINDS(STRUCT) | KINDS(UNION) | KINDS(ENUM))
#define ALL_KINDS ((1u << SYMBOL_KIND_COUNT) - 1)

struct symbol {
	const char *name;
	enum symbol_kind kind;
	struct unit *unit;
	const struct btf_reader *btf;
	uint32_t id;	/* of its enum, for an enumerator */
	uint32_t index; /* of an enumerator */
};

typedef VECTOR(struct symbol) symbol_list;

const char *symbol_kind_name(enum symbol_kind kind);

/* "struct ", "union ", "enum " or "". */
const char *symbol_keyword(enum symbol_kind kind);

/* Takes names of kinds, or "type", between commas. Returns 0 if one is unknown. */
unsigned int symbol_kinds_parse(const char *text);

/* The kinds that @name may stand for. */
unsigned int symbol_kinds_of(const struct type_name *name);

/* The kind of the record @t, or SYMBOL_KIND_COUNT if it can have no name of its own. */
static inline enum symbol_kind symbol_kind_of(const struct btf_type *t)
{
	switch (info_kind(t->info)) {
	case BTF_KIND_INT:
	case BTF_KIND_FLOAT:
		return SYMBOL_BASE;
	case BTF_KIND_TYPEDEF:
		return SYMBOL_TYPEDEF;
	case BTF_KIND_STRUCT:
		return SYMBOL_STRUCT;
	case BTF_KIND_UNION:
		return SYMBOL_UNION;
	case BTF_KIND_FWD:
		return btf_kflag(t) ? SYMBOL_UNION : SYMBOL_STRUCT;
	case BTF_KIND_ENUM:
	case BTF_KIND_ENUM64:
		return SYMBOL_ENUM;
	case BTF_KIND_FUNC:
		return SYMBOL_FUNCTION;
	case BTF_KIND_VAR:
		return SYMBOL_VARIABLE;
	default:
		return SYMBOL_KIND_COUNT;
	}
}

/* False for a type that is only declared. */
bool symbol_is_defined(const struct symbol *symbol);

/*
 * Calls @visit for each symbol of these @kinds in what has been read, until one returns other than
 * 0.
 */
typedef int symbol_visitor(const struct symbol *symbol, void *arg);
int unit_for_each_symbol(struct unit *unit, unsigned int kinds, symbol_visitor *visit, void *arg);
int browser_for_each_symbol(struct browser *browser, unsigned int kinds, symbol_visitor *visit,
			    void *arg);
