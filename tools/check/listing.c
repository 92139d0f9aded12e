// SPDX-License-Identifier: MIT
#include "tools/check/listing.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>

#include "cache/base/text.h"

#define LINE_SIZE 256
#define HEADING "\nDisassembly of clause "
#define INDEX_COMMENT "! args["

struct listing {
	bool has_code, is_in_table;
	bool has_array;	      /* args[] is among its variables */
	bool has_other_fetch; /* an argument is fetched, and no comment says which */
	uint32_t named, indexed;
};

static void read_instruction(struct listing *listing, const char *line)
{
	const char *comment = strstr(line, INDEX_COMMENT);
	const char *index = comment ? comment + strlen(INDEX_COMMENT) : "";

	listing->has_code = true;
	if (!strstr(line, " call "))
		return;
	if (isdigit((unsigned char)*index) && index[1] == ']')
		listing->indexed |= UINT32_C(1) << (*index - '0');
	else if (strstr(line, "_args") && !strstr(line, "! arg"))
		listing->has_other_fetch = true;
}

static void read_line(struct listing *listing, const char *line)
{
	if (starts_with(line, "NAME "))
		listing->is_in_table = true;
	else if (!listing->is_in_table && isdigit((unsigned char)*line))
		read_instruction(listing, line);
	else if (listing->is_in_table && starts_with(line, "args "))
		listing->has_array = true;
	else if (listing->is_in_table && starts_with(line, "arg") &&
		 isdigit((unsigned char)line[3]) && line[4] == ' ')
		listing->named |= UINT32_C(1) << (line[3] - '0');
}

uint32_t listing_arguments_read(const char **text, const char *description)
{
	char heading[PATH_MAX], line[LINE_SIZE];
	struct listing listing = { 0 };
	const char *at;

	snprintf(heading, sizeof(heading), HEADING "%s, <", description);
	at = strstr(*text, heading);
	if (!at)
		return ALL_ARGUMENTS;
	do {
		const int length = (int)strcspn(++at, "\n");

		snprintf(line, sizeof(line), "%.*s", length, at);
		read_line(&listing, line);
		at += length;
	} while (*at && !starts_with(at, HEADING));
	*text = at;
	if (!listing.has_code || listing.has_other_fetch || (listing.has_array && !listing.indexed))
		return ALL_ARGUMENTS;
	return listing.named | listing.indexed;
}
