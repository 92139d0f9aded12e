// SPDX-License-Identifier: MIT
#include "tools/cli/name_list.h"

#include <string.h>

void name_list_free(name_list *names)
{
	for_each(name, names)
		free(*name);
	vector_free(names);
}

bool name_list_has(const name_list *names, const char *name)
{
	for_each(known, names) {
		if (strcmp(*known, name) == 0)
			return true;
	}
	return false;
}

void name_list_add(name_list *names, const char *name)
{
	if (!name_list_has(names, name))
		xpush(names, xstrdup(name));
}

int compare_strings(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

int compare_numbers(const void *left, const void *right)
{
	const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}
