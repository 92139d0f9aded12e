/* SPDX-License-Identifier: MIT */
/* Spells a BTF type as C declares it. Texts are on the heap, or NULL if they would never end. */
#pragma once

#include "cache/lookup/type_name.h"
#include "tools/kernel/btf/reader.h"

/* `int (*name)[4]` is the base type `int`, and the text `(*name)[4]`. */
struct declarator {
	char *text; /* it comes first, for auto_free */
	uint32_t base;
	unsigned int qualifiers; /* of the base: enum qualifier */
};

enum spelling {
	SPELL_PARAMETER_NAMES = 1, /* of the outermost prototype */
	SPELL_FOR_COMPILER = 2,	   /* no "{...}" for a parameter, and "[0]" for "[]" */
	SPELL_FLEXIBLE = 4,	   /* the outermost array keeps its "[]" all the same */
	SPELL_TRACEPOINT = 8,	   /* the outermost prototype loses its first parameter */
};

/* @name may be empty. */
struct declarator declarator_make(const struct btf_reader *btf, uint32_t id, const char *name,
				  unsigned int spelling);

/* The whole declaration. */
char *declarator_spell(const struct btf_reader *btf, const struct declarator *d);

/* The same with an integer of its size in place of the base, which is an enum. */
char *declarator_spell_as_integer(const struct btf_reader *btf, const struct declarator *d);

/* Both steps at once. */
char *spell_declaration(const struct btf_reader *btf, uint32_t id, const char *name,
			unsigned int spelling);

/* Such as "unsigned short". @size is at most 8. */
const char *spell_integer(int64_t size, bool is_signed);

/* The type @id with the qualifiers, pointers and dimensions of @name. */
char *spell_derived(const struct btf_reader *btf, uint32_t id, const struct type_name *name);

/* Such as "const volatile ". */
const char *spell_qualifiers(unsigned int qualifiers);

/* In decimal. Returns @out. */
#define VALUE_TEXT_SIZE 24
char *spell_value(char out[VALUE_TEXT_SIZE], const struct enumerator *enumerator);

/* "struct ", "union ", "enum " or "". */
const char *spell_keyword(const struct btf_type *t);
