// SPDX-License-Identifier: MIT
#include "cache/lookup/query/symbol.h"

static const char *const kind_names[SYMBOL_KIND_COUNT] = {
	"base", "typedef", "struct", "union", "enum", "function", "variable", "enumerator",
};

const char *symbol_kind_name(enum symbol_kind kind)
{
	return kind_names[kind];
}

const char *symbol_keyword(enum symbol_kind kind)
{
	bool tagged = kind >= SYMBOL_STRUCT && kind <= SYMBOL_ENUM;

	return tag_keyword(tagged ? TAG_STRUCT + (kind - SYMBOL_STRUCT) : TAG_NONE);
}

/* The plural will do too. */
static bool is_word(const char *text, size_t length, const char *word)
{
	if (length == strlen(word) + 1 && (text[length - 1] == 's' || text[length - 1] == 'S'))
		length--;
	return length == strlen(word) && strncasecmp(text, word, length) == 0;
}

static unsigned int parse_one(const char *text, size_t length)
{
	for (int kind = 0; kind < SYMBOL_KIND_COUNT; kind++) {
		if (is_word(text, length, kind_names[kind]))
			return 1u << kind;
	}
	if (is_word(text, length, "func"))
		return KINDS(FUNCTION);
	if (is_word(text, length, "var"))
		return KINDS(VARIABLE);
	return is_word(text, length, "type") ? TYPE_KINDS : 0;
}

unsigned int symbol_kinds_parse(const char *text)
{
	unsigned int kinds = 0;

	for (size_t length; (length = strcspn(text += strspn(text, ", "), ", ")); text += length) {
		if (!parse_one(text, length))
			return 0;
		kinds |= parse_one(text, length);
	}
	return kinds;
}

unsigned int symbol_kinds_of(const struct type_name *name)
{
	if (name->tag)
		return 1u << (SYMBOL_STRUCT + (name->tag - TAG_STRUCT));
	if (name->integer || name->pointers || name->has_declarator || name->qualifiers[0])
		return TYPE_KINDS;
	return *name->path ? TYPE_KINDS | KINDS(VARIABLE) : ALL_KINDS;
}

bool symbol_is_defined(const struct symbol *symbol)
{
	const struct btf_type *t = reader_type(symbol->btf, symbol->id);

	return btf_is_int(t) ? btf_int_bits(t) == t->size * 8 : !reader_is_declaration(t);
}

static int visit_enumerators(struct symbol symbol, symbol_visitor *visit, void *arg)
{
	const struct btf_type *t = reader_type(symbol.btf, symbol.id);
	int ret = 0;

	symbol.kind = SYMBOL_ENUMERATOR;
	for (symbol.index = 0; !ret && symbol.index < btf_vlen(t); symbol.index++) {
		symbol.name = reader_enumerator(symbol.btf, t, symbol.index).name;
		ret = visit(&symbol, arg);
	}
	return ret;
}

int unit_for_each_symbol(struct unit *unit, unsigned int kinds, symbol_visitor *visit, void *arg)
{
	struct symbol symbol = { .unit = unit, .btf = unit_reader(unit) };
	int ret = 0;

	if (!symbol.btf)
		return 0;
	for (symbol.id = symbol.btf->first_id; !ret && symbol.id < symbol.btf->end_id;
	     symbol.id++) {
		const struct btf_type *t = reader_type(symbol.btf, symbol.id);

		symbol.kind = symbol_kind_of(t);
		if (kinds >> symbol.kind & 1 && t->name_off) {
			symbol.name = reader_string(symbol.btf, t->name_off);
			ret = visit(&symbol, arg);
		}
		if (!ret && symbol.kind == SYMBOL_ENUM && kinds & KINDS(ENUMERATOR))
			ret = visit_enumerators(symbol, visit, arg);
	}
	return ret;
}

int browser_for_each_symbol(struct browser *browser, unsigned int kinds, symbol_visitor *visit,
			    void *arg)
{
	int ret = unit_for_each_symbol(&browser->vmlinux, kinds, visit, arg);

	for_each(unit, &browser->modules)
		ret = ret ?: unit_for_each_symbol(unit, kinds, visit, arg);
	return ret;
}
