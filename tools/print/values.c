// SPDX-License-Identifier: MIT
#include "tools/print/values.h"

#include "cache/lookup/query/browser.h"
#include "cache/lookup/query/outline.h"

void symbol_to_json(json_object *to, const struct symbol *symbol)
{
	json_add_text(to, "name", symbol->name);
	json_add_text(to, "kind", symbol_kind_name(symbol->kind));
	json_add_text(to, "module", symbol->unit->name);
}

void position_to_json(json_object *to, uint64_t offset, uint32_t bits)
{
	json_add_number(to, "offset", offset / 8);
	if (bits) {
		json_add_number(to, "bit", offset % 8);
		json_add_number(to, "bits", bits);
	}
}

void size_to_json(json_object *to, int64_t size)
{
	if (size < 0)
		json_add_text(to, "size", NULL);
	else
		json_add_number(to, "size", size);
}

void value_to_json(json_object *to, const struct enumerator *enumerator)
{
	char text[VALUE_TEXT_SIZE];

	if (enumerator->is_negative)
		json_add_signed(to, "value", (int64_t)enumerator->value);
	else
		json_add_number(to, "value", enumerator->value);
	json_add_text(to, "value_text", enumerator_format(text, enumerator));
}
