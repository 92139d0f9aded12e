/* SPDX-License-Identifier: MIT */
/* Binary search for what bsearch() cannot do: finding a position, or searching without an array. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/*
 * Returns the first index below @count for which @is_before is false, or @count if there is none.
 * The items for which it is true must all come first.
 *
 *	static bool is_less(const void *items, size_t i, const void *key)
 *	{
 *		return ((const int *)items)[i] < *(const int *)key;
 *	}
 *
 *	lower_bound((int[]){ 10, 20, 20, 30 }, 4, &(int){ 20 }, is_less) == 1
 */
static inline size_t lower_bound(const void *items, size_t count, const void *key,
				 bool (*is_before)(const void *items, size_t i, const void *key))
{
	size_t low = 0, high = count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (is_before(items, middle, key))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}
