/* SPDX-License-Identifier: MIT */
/* Finds what a name stands for, and reads no more of the kernel than that takes. */
#pragma once

#include "tools/query/question.h"

/* True if @text is how some compiler spells the struct type_name @name. */
bool is_spelling(const char *text, const void *name);

struct resolution {
	/*
	 * In order of kind, and then vmlinux before the modules. They are all definitions, or else
	 * all declarations. It comes first, for auto_vector.
	 */
	symbol_list symbols;
	const struct reading *reading; /* the first that has found something */
};

/*
 * Fills @out afresh, or fails with -ENOENT; resolve_explain_miss() then gives the message. A name
 * that vmlinux defines opens no module, unless @everywhere is set.
 */
int resolve_quietly(struct kernel *kernel, const struct question *question, bool everywhere,
		    struct resolution *out, struct error *err);
int resolve_explain_miss(struct kernel *kernel, const struct question *question, struct error *err);

/* Both of those; but with a NULL @err only the first, since a hint may take every module. */
int resolve(struct kernel *kernel, const struct question *question, bool everywhere,
	    struct resolution *out, struct error *err);

/* The same for one plain @name of these @kinds. Adds to the empty @out. */
int resolve_name(struct kernel *kernel, const char *name, unsigned int kinds, symbol_list *out,
		 struct error *err);

/*
 * One definition of a name, with all the modules that have it. If ext4 and xfs define a struct
 * alike and btrfs otherwise, there are two: { ext4, xfs } and { btrfs }.
 */
struct definition {
	struct symbol symbol; /* in the first of them */
	uint64_t fingerprint;
	VECTOR(const char *) modules;
};

typedef VECTOR(struct definition) definition_list;

/* Fills the zeroed @out. */
void definitions_of(const symbol_list *symbols, definition_list *out);
void definitions_free(definition_list *definitions);

/* Replaces the declaration @type by the definition of that name, wherever it is. */
int resolve_declaration(struct kernel *kernel, struct symbol *type, struct error *err);
