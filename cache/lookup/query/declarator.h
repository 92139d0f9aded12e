/* SPDX-License-Identifier: MIT */
/* Spells a BTF type as C declares it. All return 0, -ENOMEM, or -ERR_LIMIT for text without end. */
#pragma once

#include "cache/btf/reader.h"
#include "cache/lookup/type_name.h"

/* `int (*name)[4]` is the base type `int`, and the text `(*name)[4]`. */
struct declarator {
	uint32_t base;
	unsigned int qualifiers; /* of the base: enum qualifier */
	char *text;
};

/* @name may be empty. */
int declarator_make(const struct btf_reader *btf, uint32_t id, const char *name,
		    struct declarator *out);
void declarator_free(struct declarator *declarator);

/* The whole declaration, on the heap. A @module is put before the base's name, as in D. */
int declarator_spell(const struct btf_reader *btf, const struct declarator *d, const char *module,
		     char **out);

/* Both steps at once. */
int spell_declaration(const struct btf_reader *btf, uint32_t id, const char *name, char **out);

/* The prototype of the FUNC record @id, with the names of its parameters. */
int spell_function(const struct btf_reader *btf, uint32_t id, char **out);

/* The type @id with the qualifiers, pointers and dimensions of @name. */
int spell_derived(const struct btf_reader *btf, uint32_t id, const struct type_name *name,
		  char **out);

/* Such as "const volatile ". */
const char *spell_qualifiers(unsigned int qualifiers);

/* "struct ", "union ", "enum " or "". */
const char *spell_keyword(const struct btf_type *t);
