// SPDX-License-Identifier: MIT
#include "tools/kernel/tracefs/formats.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#define NEXT "\nsystem: "

const char *formats_find(const struct blob *formats, const char *system, const char *name,
			 size_t *size)
{
	const char *text = (const char *)formats->data, *start, *end;
	char heading[PATH_MAX];
	const char *wanted = heading, *name_line;

	snprintf(heading, sizeof(heading), FORMAT_HEADING, system ? system : "", name);
	name_line = strchrnul(heading + 1, '\n');
	if (!system)
		wanted = name_line;
	start = text && *name_line ? memmem(text, formats->size, wanted, strlen(wanted)) : NULL;
	if (!start)
		return NULL;
	start += name_line + 1 - wanted;
	*size = text + formats->size - start;
	end = memmem(start, *size, NEXT, strlen(NEXT));
	if (end)
		*size = end - start;
	return start;
}
