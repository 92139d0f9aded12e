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

	snprintf(heading, sizeof(heading), FORMAT_HEADING, system, name);
	start = text ? memmem(text, formats->size, heading, strlen(heading)) : NULL;
	if (!start)
		return NULL;
	start = strchr(start + 1, '\n') + 1;
	*size = text + formats->size - start;
	end = memmem(start, *size, NEXT, strlen(NEXT));
	if (end)
		*size = end - start;
	return start;
}
