// SPDX-License-Identifier: MIT
#include "cache/base/vector.h"

#include <stdint.h>
#include <string.h>

int vector_grow(void *items, size_t *capacity, size_t count, size_t more, size_t item_size)
{
	size_t wanted = count + (more > count ? more : count);
	void *array;

	if (more > SIZE_MAX / 4 / item_size || count > SIZE_MAX / 4 / item_size)
		return -ENOMEM;
	memcpy(&array, items, sizeof(array));
	array = realloc(array, wanted * item_size);
	if (!array)
		return -ENOMEM;
	memcpy(items, &array, sizeof(array));
	*capacity = wanted;
	return 0;
}
