// SPDX-License-Identifier: MIT
/* A file of its own, because <search.h> has a struct entry too. */
#include "cache/base/name_set.h"

#include <search.h>
#include <string.h>

static int compare_names(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

void *name_set_add(struct name_set *set, void *item)
{
	void **found = tsearch(item, &set->root, compare_names);

	return found ? *found : NULL;
}

void name_set_free(struct name_set *set, void (*free_item)(void *item))
{
	tdestroy(set->root, free_item);
	set->root = NULL;
}
