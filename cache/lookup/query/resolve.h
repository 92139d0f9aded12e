/* SPDX-License-Identifier: MIT */
/* Finds what a name stands for, and reads no more of the kernel than that takes. */
#pragma once

#include "cache/lookup/query/symbol.h"

/* One meaning of a name. Several units may define the very same thing. */
struct meaning {
	struct symbol symbol; /* in the first of them */
	struct hash fingerprint;
	VECTOR(const char *) modules;
};

typedef VECTOR(struct meaning) meaning_list;

/*
 * Gives every meaning, or fails with -ENOENT and a message that suggests other names. The first is
 * the one that DTrace would take: types before the rest, and vmlinux before its modules. Of
 * modules that no store holds, a name that vmlinux defines reads none, unless @thorough is set.
 * Only the first meaning is sure to be in its exact form, unless @thorough is set.
 */
int resolve_name(struct browser *browser, const struct type_name *name, bool thorough,
		 meaning_list *out, struct error *err);
void meanings_free(meaning_list *meanings);

/* Replaces the declaration @type by the definition of that name, wherever it is. */
int resolve_declaration(struct browser *browser, struct symbol *type, struct error *err);
