// SPDX-License-Identifier: MIT
/* The kinds of things that can be asked for by name, and how --kind spells them. */
#pragma once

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
	SYMBOL_TRACEPOINT,
	SYMBOL_KIND_COUNT
};

#define KINDS(kind) (1u << SYMBOL_##kind)
#define TYPE_KINDS (KINDS(BASE) | KINDS(TYPEDEF) | KINDS(STRUCT) | KINDS(UNION) | KINDS(ENUM))
#define ALL_KINDS ((1u << SYMBOL_KIND_COUNT) - 1)

const char *symbol_kind_name(enum symbol_kind kind);

/* Takes names of kinds, or "type", between commas. Returns 0 if one is unknown. */
unsigned int symbol_kinds_parse(const char *text);
