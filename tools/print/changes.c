// SPDX-License-Identifier: MIT
#include "tools/print/changes.h"

#include <inttypes.h>

#include "cache/base/reserved.h"
#include "tools/cli/output.h"
#include "tools/print/values.h"

#define POSITION_SIZE 48

static const char *verdict(const struct difference *difference)
{
	if (!difference->old)
		return "added";
	return difference->new ? "changed" : "removed";
}

void changes_print_heading(const struct difference *difference)
{
	const struct symbol *symbol = difference->new ?: difference->old;
	bool in_module = strcmp(symbol->unit->name, VMLINUX_NAME) != 0;

	print_line("%-7s %s %s%s%s", verdict(difference), symbol_kind_name(symbol->kind),
		   in_module ? symbol->unit->name : "", in_module ? "`" : "", symbol->name);
}

static const char *position(char out[POSITION_SIZE], const struct field *field)
{
	int length = snprintf(out, POSITION_SIZE, "%" PRIu64, field->offset / 8);

	if (field->bits)
		snprintf(out + length, POSITION_SIZE - length, " bit %" PRIu64, field->offset % 8);
	return out;
}

static const char *width(char out[POSITION_SIZE], const struct field *field)
{
	snprintf(out, POSITION_SIZE, ":%u", field->bits);
	return field->bits ? out : "";
}

static void print_field(const struct field_difference *d)
{
	const struct field *old = d->old, *new = d->new, *any = new ?: old;
	char before[POSITION_SIZE], after[POSITION_SIZE];

	if (!any)
		return;
	if (!old || !new) {
		const char *what = new ? "added" : "removed";

		if (any->type)
			print_line("    %-8s %s: %s%s, at offset %s", what, any->name, any->type,
				   width(before, any), position(after, any));
		else
			print_line("    %-8s %s = %s", what, any->name,
				   enumerator_format(after, &any->enumerator));
		return;
	}
	if (d->changes & FIELD_RETYPED)
		print_line("    retyped  %s: %s%s -> %s%s", any->name, old->type ?: "",
			   width(before, old), new->type ?: "", width(after, new));
	if (d->changes & FIELD_MOVED)
		print_line("    moved    %s: offset %s -> %s", any->name, position(before, old),
			   position(after, new));
	if (d->changes & FIELD_RESIZED)
		print_line("    resized  %s: size %" PRId64 " -> %" PRId64, any->name, old->size,
			   new->size);
	if (d->changes & FIELD_REVALUED)
		print_line("    value    %s: %s -> %s", any->name,
			   enumerator_format(before, &old->enumerator),
			   enumerator_format(after, &new->enumerator));
}

void changes_print_details(const struct difference *difference)
{
	const struct outline *old = &difference->old_outline, *new = &difference->new_outline;

	if (old->type && new->type && strcmp(old->type, new->type) != 0) {
		print_line("    was      %s", old->type);
		print_line("    is       %s", new->type);
	}
	if (old->size != new->size)
		print_line("    size     %" PRId64 " -> %" PRId64, old->size, new->size);
	for_each(field, &difference->fields)
		print_field(field);
}

static void field_to_json(json_object *to, const char *key, const struct field *field)
{
	if (!field) {
		json_add_text(to, key, NULL);
	} else if (field->type) {
		to = json_add_object(to, key);
		json_add_text(to, "type", field->type);
		position_to_json(to, field->offset, field->bits);
		size_to_json(to, field->size);
	} else {
		value_to_json(json_add_object(to, key), &field->enumerator);
	}
}

static void side_to_json(json_object *to, const struct symbol *symbol,
			 const struct outline *outline)
{
	json_add_text(to, "module", symbol->unit->name);
	json_add_text(to, "type", outline->type);
	size_to_json(to, outline->size);
}

void changes_to_json(const struct difference *difference, json_object *to)
{
	static const char *const names[] = { "added",	"removed", "moved",
					     "retyped", "resized", "revalued" };
	json_object *fields;

	symbol_to_json(to, difference->new ?: difference->old);
	json_add_text(to, "change", verdict(difference));
	if (!difference->old || !difference->new)
		return;
	side_to_json(json_add_object(to, "old"), difference->old, &difference->old_outline);
	side_to_json(json_add_object(to, "new"), difference->new, &difference->new_outline);
	fields = json_add_array(to, "members");
	for_each(field, &difference->fields) {
		json_object *object = json_add_object(fields, NULL), *changes;

		json_add_text(object, "name", (field->new ?: field->old)->name);
		changes = json_add_array(object, "changes");
		for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
			if (field->changes >> i & 1)
				json_add_text(changes, NULL, names[i]);
		}
		field_to_json(object, "old", field->old);
		field_to_json(object, "new", field->new);
	}
}
