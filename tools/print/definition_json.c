// SPDX-License-Identifier: MIT
/* Gives an answer as JSON. The manual page lists the fields. */
#include "cache/lookup/query/arguments.h"
#include "cache/lookup/query/declarator.h"
#include "cache/lookup/query/rows.h"
#include "tools/print/answer.h"
#include "tools/print/values.h"

struct writer {
	const struct btf_reader *btf;
	bool expand;
	unsigned int depth, rows;
	int status;
};

static void add_type(struct writer *w, json_object *to, const char *key, uint32_t type)
{
	auto_free char *text = NULL;

	w->status = w->status ?: spell_declaration(w->btf, type, "", &text);
	json_add_text(to, key, text);
}

static void add_member(struct writer *w, json_object *to, const struct member *member,
		       uint64_t start);

static void add_body(struct writer *w, json_object *to, const struct btf_type *t, uint64_t offset)
{
	struct rows rows = { .btf = w->btf, .type = t };
	json_object *list;
	struct row row;

	if (btf_is_any_enum(t)) {
		list = json_add_array(to, "enumerators");
		for (uint32_t i = 0; i < btf_vlen(t); i++) {
			struct enumerator enumerator = reader_enumerator(w->btf, t, i);
			json_object *object = json_add_object(list, NULL);

			json_add_text(object, "name", enumerator.name);
			value_to_json(object, &enumerator);
		}
		w->rows += btf_vlen(t);
	}
	if (!btf_is_composite(t))
		return;
	list = json_add_array(to, "members");
	w->depth++;
	while (!w->status && rows_next(&rows, &row)) {
		json_object *object = json_add_object(list, NULL);

		/* An object of json-c takes ten times the memory of a line. */
		if (w->depth > MAX_ROW_DEPTH || ++w->rows > MAX_ROWS / 10)
			w->status = -ERR_LIMIT;
		add_member(w, object, &row.member, offset);
		json_add_number(object, "hole_bits", row.hole);
	}
	w->depth--;
	json_add_number(to, "padding_bits", rows_padding(&rows));
}

/* Adds the type @id, and its body where the text has one. */
static void add_contents(struct writer *w, json_object *to, uint32_t id, uint64_t offset,
			 bool anonymous)
{
	const struct btf_type *bare = reader_type(w->btf, reader_resolve(w->btf, id));
	cleanup(declarator_free) struct declarator d = { 0 };

	add_type(w, to, "type", id);
	size_to_json(to, reader_size(w->btf, id));
	w->status = w->status ?: declarator_make(w->btf, id, "", &d);
	if (w->status)
		return;
	if (!*reader_name(w->btf, d.base) && !strpbrk(d.text, "*("))
		add_body(w, to, reader_type(w->btf, d.base), offset);
	else if (btf_is_composite(bare) && (w->expand || anonymous))
		add_body(w, to, bare, offset);
}

static void add_member(struct writer *w, json_object *to, const struct member *member,
		       uint64_t start)
{
	json_add_text(to, "name", *member->name ? member->name : NULL);
	position_to_json(to, start + member->offset, member->bits);
	add_contents(w, to, member->type, start + member->offset, !*member->name);
}

static void add_argument(json_object *to, const struct argument *argument)
{
	json_add_text(to, "type", argument->type);
	json_add_text(to, "in_d", argument->in_d);
}

static void add_function(struct writer *w, json_object *to, const struct symbol *symbol)
{
	cleanup(arguments_free) struct arguments arguments = { 0 };
	auto_free char *text = NULL;
	json_object *list;

	w->status = spell_function(w->btf, symbol->id, &text) ?: arguments_of(symbol, &arguments);
	json_add_text(to, "prototype", text);
	list = json_add_array(to, "parameters");
	for_each(argument, &arguments.list) {
		json_object *object = json_add_object(list, NULL);

		json_add_text(object, "name", *argument->name ? argument->name : NULL);
		add_argument(object, argument);
	}
	json_add_flag(to, "variadic", arguments.is_variadic);
	if (arguments.result.type)
		add_argument(json_add_object(to, "result"), &arguments.result);
	else
		json_add_text(to, "result", NULL);
}

static void add_named_type(struct writer *w, json_object *to, const struct answer *answer)
{
	const struct symbol *symbol = &answer->meaning->symbol;
	const struct btf_type *t = reader_type(w->btf, symbol->id);
	auto_free char *text = NULL;

	if (!answer_is_derived(answer) && btf_is_typedef(t)) {
		add_contents(w, to, t->type, 0, false);
		return;
	}
	w->status = spell_derived(w->btf, symbol->id, answer->name, &text);
	json_add_text(to, "type", text);
	size_to_json(to, answer_size(answer));
	if (!answer_is_derived(answer) && !reader_is_declaration(t))
		add_body(w, to, t, 0);
}

int answer_to_json(const struct answer *answer, json_object *to)
{
	const struct symbol *symbol =
		answer->place ? &answer->place->container : &answer->meaning->symbol;
	const struct btf_type *t = reader_type(symbol->btf, symbol->id);
	struct writer w = { .btf = symbol->btf, .expand = answer->expand };
	json_object *modules;

	if (answer->place) {
		json_add_text(to, "kind", "member");
		add_member(&w, to, &answer->place->member, 0);
		add_type(&w, to, "container", symbol->id);
		json_add_text(to, "module", symbol->unit->name);
		return w.status;
	}
	symbol_to_json(to, symbol);
	modules = json_add_array(to, "modules");
	for_each(module, &answer->meaning->modules)
		json_add_text(modules, NULL, *module);
	if (symbol->kind == SYMBOL_FUNCTION) {
		add_function(&w, to, symbol);
	} else if (symbol->kind == SYMBOL_VARIABLE) {
		json_add_flag(to, "per_cpu", reader_is_per_cpu(w.btf, symbol->id));
		add_contents(&w, to, t->type, 0, false);
	} else if (symbol->kind == SYMBOL_ENUMERATOR) {
		struct enumerator enumerator = reader_enumerator(w.btf, t, symbol->index);

		value_to_json(to, &enumerator);
		json_add_text(to, "enum", t->name_off ? reader_name(w.btf, symbol->id) : NULL);
	} else {
		add_named_type(&w, to, answer);
	}
	return w.status;
}
