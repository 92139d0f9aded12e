/* SPDX-License-Identifier: MIT */
/*
 * What has changed between two kernels. A symbol is paired with the one of its name and kind: in
 * the same module if it is there, and otherwise wherever it has moved to. Merely moving is no
 * change, and neither is a new name for a parameter. If either kernel is an entry alone, only what
 * entries hold is compared.
 */
#pragma once

#include "cache/lookup/query/outline.h"

enum field_change {
	FIELD_ADDED = 1,
	FIELD_REMOVED = 2,
	FIELD_MOVED = 4,
	FIELD_RETYPED = 8, /* its type, or its width as a bit-field */
	FIELD_RESIZED = 16,
	FIELD_REVALUED = 32,
};

struct field_difference {
	const struct field *old, *new; /* one is NULL if it was added or removed */
	unsigned int changes;
};

struct difference {
	const struct symbol *old, *new; /* likewise; the rest is set only if both are there */
	struct outline old_outline, new_outline;
	VECTOR(struct field_difference) fields;
};

/* Gets each difference in order of name; it lasts for the call. Anything but 0 ends the walk. */
typedef int difference_visitor(const struct difference *difference, void *arg);

/* Compares every type, function and variable, and the enumerators of enums that have no name. */
int difference_of_all(struct browser *old, struct browser *new, difference_visitor *visit,
		      void *arg, struct error *err);

/* Compares what @name stands for, which may be a member. It is -ENOENT if neither kernel has it. */
int difference_of_name(struct browser *old, struct browser *new, const struct type_name *name,
		       difference_visitor *visit, void *arg, struct error *err);
