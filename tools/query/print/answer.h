// SPDX-License-Identifier: MIT
/* What `type` has found for one name, and the two ways to print it. */
#pragma once

#include "tools/query/path.h"
#include "tools/query/print/clause.h"
#include "tools/query/resolve.h"

struct answer {
	const struct reading *reading;
	const struct definition *definition;
	const struct destination *place; /* if the name has a path */
	struct kernel *kernel;
	bool expand;
};

/* Both return 0, or -ERR_LIMIT for a type that would print without end. */
int answer_print(const struct answer *answer);
int answer_to_json(const struct answer *answer, json_object *to);

static inline int answer_clauses(const struct answer *answer, struct clauses *out)
{
	return clauses_of_symbol(answer->kernel, &answer->definition->symbol,
				 answer->reading->suffix, out);
}

static inline struct walk answer_walk(const struct answer *answer)
{
	const struct symbol *symbol =
		answer->place ? &answer->place->container : &answer->definition->symbol;

	return (struct walk){ symbol->btf, answer->expand, .finds_holes = true };
}

/* True if the name is a pointer to the symbol, or an array of it. */
static inline bool answer_is_derived(const struct answer *answer)
{
	return answer->reading->name.pointers || answer->reading->name.dimensions;
}

/* Of the whole name, in bytes; or -1. */
static inline int64_t answer_size(const struct answer *answer)
{
	const struct symbol *symbol = &answer->definition->symbol;
	int64_t size = answer->reading->name.pointers ? symbol->btf->pointer_size :
							reader_size(symbol->btf, symbol->id);

	for (unsigned int i = 0; size > 0 && i < answer->reading->name.dimensions; i++) {
		if (__builtin_mul_overflow(size, answer->reading->name.lengths[i], &size))
			return -1;
	}
	return size;
}
