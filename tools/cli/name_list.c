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

int name_list_add(name_list *names, const char *name)
{
	auto_free char *copy = NULL;

	if (name_list_has(names, name))
		return 0;
	copy = strdup(name);
	if (!copy || vector_push(names, copy))
		return -ENOMEM;
	copy = NULL;
	return 0;
}
