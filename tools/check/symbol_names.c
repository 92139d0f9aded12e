// SPDX-License-Identifier: MIT
#include "tools/check/symbol_names.h"

#include <string.h>

static int compare_names(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

int symbol_names_read(struct symbol_names *out, const struct blob *lines)
{
	char *rest = out->text = strndup(lines->size ? (const char *)lines->data : "", lines->size);

	if (!rest)
		return -ENOMEM;
	while (rest) {
		char *line = strsep(&rest, "\n");
		const char *space = strrchr(strsep(&line, "\t"), ' ');

		if (space && vector_push(&out->list, space + 1)) {
			symbol_names_free(out);
			return -ENOMEM;
		}
	}
	vector_sort(&out->list, compare_names);
	return 0;
}

bool symbol_names_have(const struct symbol_names *names, const char *name)
{
	return vector_search(&names->list, &name, compare_names);
}

void symbol_names_free(struct symbol_names *names)
{
	free(take_ptr(names->text));
	vector_free(&names->list);
}
