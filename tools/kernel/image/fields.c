// SPDX-License-Identifier: MIT
#include "tools/kernel/image/fields.h"

#include <stdio.h>

#include "cache/base/text.h"
#include "tools/kernel/btf/declarator.h"

#define FIELD "\tfield:"
#define OFFSET ";\toffset:"
#define SIZE ";\tsize:"
#define DATA_LOCATION "__data_loc"
#define RELATIVE_LOCATION "__rel_loc"

/* The name is the last word before any dimensions. A location has its brackets before the name. */
static void add_field(field_list *out, const char *declaration, struct event_field field)
{
	const char *name, *end = strchr(declaration, '\0');
	int before;

	field.is_array = end > declaration && end[-1] == ']';
	field.is_location = starts_with(declaration, DATA_LOCATION) ||
			    starts_with(declaration, RELATIVE_LOCATION);
	if (field.is_array)
		end = strchrnul(declaration, '[');
	name = end;
	while (name > declaration && !strchr(" *", name[-1]))
		name--;
	before = (int)(name - declaration) - (name > declaration && name[-1] == ' ');
	snprintf(field.declaration, sizeof(field.declaration), "%s", declaration);
	snprintf(field.name, sizeof(field.name), "%.*s", (int)(end - name), name);
	snprintf(field.type, sizeof(field.type), "%.*s%s", before, declaration, end);
	xpush(out, field);
}

/* The common fields end with the empty line. */
void fields_of_format(const char *text, size_t size, field_list *out)
{
	auto_free char *lines = allocated(strndup(text, size));
	char *own = strstr(lines, "\n\n");

	while (own) {
		char *line = strsep(&own, "\n");
		const char *offset = strstr(line, OFFSET), *field_size = strstr(line, SIZE);
		struct event_field field = { .is_signed = strstr(line, ";\tsigned:1") };

		if (!starts_with(line, FIELD) || !offset || !field_size)
			continue;
		field.offset = strtoull(offset + strlen(OFFSET), NULL, 10);
		field.size = strtoull(field_size + strlen(SIZE), NULL, 10);
		*strchrnul(line, ';') = '\0';
		add_field(out, line + strlen(FIELD), field);
	}
}

static void add_member(const struct btf_reader *btf, struct member member, field_list *out)
{
	const struct btf_type *t = reader_type(btf, reader_resolve(btf, member.type));
	const struct event_field field = {
		.offset = member.offset / 8,
		.size = reader_size(btf, member.type),
		.is_signed = btf_is_int(t) && btf_int_encoding(t) & BTF_INT_SIGNED,
	};
	auto_free char *declaration = NULL;

	/* The kernel's macros call the member of "__data_loc char[] name" __data_loc_name. */
	if (starts_with(member.name, DATA_LOCATION "_") ||
	    starts_with(member.name, RELATIVE_LOCATION "_")) {
		declaration = xstrdup(member.name);
		strstr(declaration, "_loc_")[strlen("_loc")] = ' ';
	} else {
		declaration = spell_declaration(btf, member.type, member.name, 0);
	}
	add_field(out, declaration ? declaration : member.name, field);
}

/* The fields stand between a header and a trailer. */
void fields_of_record(const struct btf_reader *btf, uint32_t record, field_list *out)
{
	const struct btf_type *t = reader_type(btf, record);

	for (uint32_t i = 1; i + 1 < btf_vlen(t); i++)
		add_member(btf, reader_member(btf, t, i), out);
}
