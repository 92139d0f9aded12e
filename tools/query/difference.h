/* SPDX-License-Identifier: MIT */
/*
 * What has changed between two kernels. Merely moving to another module is no change, and neither
 * is what arguments.h finds only doubtful. If either kernel is an entry, only what entries hold is
 * compared.
 */
#pragma once

#include "tools/kernel/btf/outline.h"
#include "tools/query/arguments.h"
#include "tools/query/question.h"

struct field_difference {
	const struct field *old, *new; /* one is NULL if it was added or removed */
	unsigned int changes;
};

struct difference {
	const struct symbol *old, *new; /* likewise */
	bool is_one_of_several;		/* as in namesakes.h */
	bool is_alike; /* but the probes, which the BTF does not show, may differ */

	/* If both have a type: */
	struct outline old_outline, new_outline;
	VECTOR(struct field_difference) fields;
	struct probe old_probe, new_probe; /* of a function or a tracepoint */
	argument_changes arguments;
};

/* Gets each difference, which lasts for the call. Anything but 0 ends the comparison. */
typedef int difference_visitor(const struct difference *difference, void *arg);

static inline bool difference_lacks_a_type(const struct difference *d)
{
	return (d->old && symbol_is_untyped(d->old)) || ((d->new) && symbol_is_untyped(d->new));
}

struct two_kernels {
	struct kernel *old, *new;
	difference_visitor *visit;
	void *arg;
};

/*
 * Compares all symbols of these @kinds, in order of name. An enum with a name stands for its
 * enumerators. What has a type in neither kernel (untyped.h) is left out.
 */
int difference_of_all(const struct two_kernels *kernels, unsigned int kinds, struct error *err);

/*
 * Compares each definition of a name; or if it has a path, each step along that. The @question must
 * follow each. Modules are searched as resolve.h says. A function or a tracepoint is visited even
 * if it is alike in both. It is -ENOENT if neither kernel has the name.
 */
int difference_of_name(const struct two_kernels *kernels, const struct question *question,
		       bool everywhere, struct error *err);
