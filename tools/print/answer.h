// SPDX-License-Identifier: MIT
/* What `type` has found for one name, and the two ways to print it. */
#pragma once

#include "cache/lookup/query/path.h"
#include "cache/lookup/query/resolve.h"
#include "tools/cli/json.h"

/* Unnamed structs are printed in place, so a few can be made to fill any screen. */
#define MAX_ROWS 1000000
#define MAX_ROW_DEPTH 100

struct answer {
	const struct type_name *name;
	const struct meaning *meaning;
	const struct destination *place; /* if the name has a path */
	bool expand;
};

/* Both return 0, -ENOMEM, or -ERR_LIMIT for a type that would print without end. */
int answer_print(const struct answer *answer);
int answer_to_json(const struct answer *answer, json_object *to);

/* True if the name is a pointer to the symbol, or an array of it. */
static inline bool answer_is_derived(const struct answer *answer)
{
	return answer->name->pointers || answer->name->dimensions;
}

/* Of the whole name, in bytes; or -1. */
static inline int64_t answer_size(const struct answer *answer)
{
	const struct symbol *symbol = &answer->meaning->symbol;
	int64_t size = answer->name->pointers ? symbol->btf->pointer_size :
						reader_size(symbol->btf, symbol->id);

	for (unsigned int i = 0; size > 0 && i < answer->name->dimensions; i++) {
		if (__builtin_mul_overflow(size, answer->name->lengths[i], &size))
			return -1;
	}
	return size;
}
