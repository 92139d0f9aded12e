/* SPDX-License-Identifier: MIT */
/*
 * Growable arrays with an element type. A zeroed vector is empty. What can fail gives 0 or -ENOMEM,
 * and leaves the vector as it was. The macros evaluate their vector more than once.
 */
#pragma once

#include <stddef.h>

#include "cache/base/cleanup.h"

/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-sizeof-expression): types and declarations */
#define VECTOR(type)                    \
	struct {                        \
		type *items;            \
		size_t count, capacity; \
	}

/* Frees the array, but nothing that its items point to. */
#define auto_vector cleanup(free_pointer)

#define vector_free(vector) \
	((void)(free(take_ptr((vector)->items)), (vector)->count = (vector)->capacity = 0))

/* Makes room for @more items after the current ones. */
#define vector_reserve(vector, more)                                                       \
	((more) <= (vector)->capacity - (vector)->count ?                                  \
		 0 :                                                                       \
		 vector_grow(&(vector)->items, &(vector)->capacity, (vector)->count, more, \
			     sizeof(*(vector)->items)))

#define vector_push(vector, ...)                                      \
	({                                                            \
		__typeof__(*(vector)->items) pushed_ = (__VA_ARGS__); \
		int status_ = vector_reserve(vector, 1);              \
		if (!status_)                                         \
			(vector)->items[(vector)->count++] = pushed_; \
		status_;                                              \
	})

#define vector_last(vector) (&(vector)->items[(vector)->count - 1])

#define vector_sort(vector, compare)                                                          \
	((vector)->count ?                                                                    \
		 qsort((vector)->items, (vector)->count, sizeof(*(vector)->items), compare) : \
		 (void)0)

#define vector_search(vector, key, compare)                                                   \
	((__typeof__((vector)->items))((vector)->count ?                                      \
					       bsearch(key, (vector)->items, (vector)->count, \
						       sizeof(*(vector)->items), compare) :   \
					       NULL))

/* @item points at each item in turn. The vector must not grow meanwhile. */
#define for_each(item, vector)                                                                     \
	for (__auto_type item = (vector)->items; item && item < (vector)->items + (vector)->count; \
	     item++)
/* NOLINTEND(bugprone-macro-parentheses, bugprone-sizeof-expression) */

/* For vector_reserve(). @items points at the vector's pointer. */
int vector_grow(void *items, size_t *capacity, size_t count, size_t more, size_t item_size);
