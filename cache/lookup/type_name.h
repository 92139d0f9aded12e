/* SPDX-License-Identifier: MIT */
/*
 * A name as a person types it or pastes it from C or D: `const struct xfs`xfs_mount *mp;`,
 * `long unsigned`, `u8[16]`, `task_struct->mm->pgd`. Parsing looks nothing up.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "cache/base/error.h"
#include "cache/base/limits.h"

#define TYPE_NAME_MAX_POINTERS 32
#define TYPE_NAME_MAX_DIMENSIONS 8

enum tag {
	TAG_NONE,
	TAG_STRUCT,
	TAG_UNION,
	TAG_ENUM
};

enum qualifier {
	QUALIFIER_CONST = 1,
	QUALIFIER_VOLATILE = 2,
	QUALIFIER_RESTRICT = 4,
};

struct type_name {
	bool has_module;
	char module[NAME_MAX + 1]; /* "vmlinux" for a bare backquote */
	enum tag tag;
	char name[LIMIT_NAME_LENGTH + 1]; /* never empty; words are one space apart */
	const char *const *integer; /* if it is one of C's integers, the spellings of compilers */

	unsigned int pointers;
	uint8_t qualifiers[TYPE_NAME_MAX_POINTERS + 1]; /* of the base, and then of each pointer */
	unsigned int dimensions;
	uint32_t lengths[TYPE_NAME_MAX_DIMENSIONS];
	bool has_declarator; /* a variable's name, or dimensions, came after the type */

	const char *path; /* into the text: from the first "." or "->" on; or empty */
};

int type_name_parse(const char *text, struct type_name *out, struct error *err);

/* The names to try in turn, as typed first; NULL after the last. */
const char *type_name_spelling(const struct type_name *name, size_t index);

/* gcc's name for the base type that a compiler calls @name; or NULL if C has no such type. */
const char *type_name_usual_spelling(const char *name);

/* "struct ", "union ", "enum " or "". */
const char *tag_keyword(enum tag tag);

/* One step along a path. */
struct path_step {
	char member[LIMIT_NAME_LENGTH + 1]; /* empty for an index */
	uint64_t index;
};

/* Takes the next step off @path. Returns 1, 0 at its end, or a failure. */
int type_name_next_step(const char **path, struct path_step *out, struct error *err);
