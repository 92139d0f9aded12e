// SPDX-License-Identifier: MIT
#include "tools/query/print/values.h"

#include "tools/kernel/btf/declarator.h"

void write_comment(struct strbuf *to, const char *indent, const char *format, ...)
{
	struct strbuf buffer = { 0 };
	auto_free char *text = NULL;
	va_list args;

	va_start(args, format);
	strbuf_vprintf(&buffer, format, args);
	va_end(args);
	text = strbuf_take(&buffer);
	/* No slash may open or close a comment. */
	for (char *slash = text; (slash = strchr(slash, '/')); slash++) {
		if (slash[1] == '*' || (slash > text && slash[-1] == '*'))
			*slash = '?';
	}
	strbuf_printf(to, "%s/* ", indent);
	strbuf_add_escaped(to, text, TEXT_TERMINAL);
	strbuf_add(to, " */\n");
}

bool enum_may_lack_values(const struct btf_reader *btf, const struct btf_type *t)
{
	return btf->is_from_entry && btf_is_any_enum(t) && t->size > sizeof(int32_t);
}

void symbol_to_json(json_object *to, const struct symbol *symbol)
{
	json_add_text(to, "name", symbol->name);
	json_add_text(to, "kind", symbol_kind_name(symbol->kind));
	json_add_text(to, "module", symbol->module);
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
	json_add_text(to, "value_text", spell_value(text, enumerator));
	if (enumerator->sign_is_guessed)
		json_add_flag(to, "sign_is_guessed", true);
}

void member_changes_to_json(json_object *to, const char *name, unsigned int changes)
{
	static const char *const words[] = { "added",	"removed", "moved",
					     "retyped", "resized", "revalued" };
	json_object *list;

	json_add_text(to, "name", name);
	list = json_add_array(to, "changes");
	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (changes >> i & 1)
			json_add_text(list, NULL, words[i]);
	}
}
