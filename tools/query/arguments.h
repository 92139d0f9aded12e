// SPDX-License-Identifier: MIT
/*
 * The one comparison of a probe's arguments in two kernels. `diff` prints it for each argument, and
 * `check` for those that a script reads. A script casts arg0 to what it takes it for, so a change
 * compiles, and gives wrong values.
 */
#pragma once

#include "tools/kernel/probe.h"

enum effect {
	UNCHANGED,
	DOUBTFUL, /* a new name, or an enum for a number: the values may be the same, or others */
	CHANGED,
};

struct argument_change {
	int position;			  /* or RESULT */
	const struct argument *old, *new; /* either may be NULL */
	enum effect effect;
	const char *new_warning; /* that only the new one has; or NULL */
};

typedef VECTOR(struct argument_change) argument_changes;

struct argument_change argument_compare(const struct probe *old, const struct probe *new,
					int position);

/*
 * Adds to @out each that has an effect or a new warning. Returns true if any is more than doubtful,
 * which makes the two probes differ.
 */
bool arguments_compare(const struct probe *old, const struct probe *new, argument_changes *out);

/*
 * Such as "'int count'", or "absent" for NULL, on the heap. If a typedef makes it read like @other,
 * the type behind that is added.
 */
char *argument_quote(const struct argument *argument, const struct argument *other);

/* What has become of a member, an enumerator, or the field of an event. */
enum {
	FIELD_ADDED = 1,
	FIELD_REMOVED = 2,
	FIELD_MOVED = 4,
	FIELD_RETYPED = 8, /* its type, or its width as a bit-field */
	FIELD_RESIZED = 16,
	FIELD_REVALUED = 32,
};

struct field_change {
	const struct argument *either;	  /* the new one, if there is one */
	const struct argument *old, *new; /* one is NULL if it was added or removed */
	unsigned int changes;
};

typedef VECTOR(struct field_change) field_changes;

/* Adds to @out how the fields of two events differ, even if no value does. */
void fields_compare(const struct probe *old, const struct probe *new, field_changes *out);
