/* SPDX-License-Identifier: MIT */
/* Spells a CTF type as C declares it. ctf_type_aname() recurses, and cannot place a name. */
#pragma once

#include <ctf-api.h>

#include "cache/base/blob.h"

/* `int (*name)[4]` is the base type `int`, and the text `(*name)[4]`. */
struct declarator {
	ctf_id_t base;
	char *qualifiers; /* of the base, such as "const " */
	char *text;
};

/* Returns 0, -ENOMEM, or -EFBIG for text without end. @name may be empty. */
int declarator_make(ctf_dict_t *dict, ctf_id_t id, const char *name, struct declarator *out);
void declarator_free(struct declarator *declarator);

/* The whole declaration, with its base type. Returns 0 or -ENOMEM. */
int declarator_spell(ctf_dict_t *dict, const struct declarator *d, char **out);

/* "struct ", "union ", "enum " or "". */
const char *declarator_keyword(ctf_dict_t *dict, ctf_id_t id);

/* The type's own name, which may be empty. */
const char *declarator_name(ctf_dict_t *dict, ctf_id_t id);
