// SPDX-License-Identifier: MIT
/* Gives an answer as JSON. The manual page lists the fields. */
#include "tools/kernel/btf/declarator.h"
#include "tools/kernel/untyped.h"
#include "tools/query/print/answer.h"
#include "tools/query/print/idioms.h"
#include "tools/query/print/values.h"

/* An enumerator counts as a row, since an object of json-c takes ten times the memory of a line. */
#define MAX_OBJECTS 100000

static void add_type(struct walk *walk, json_object *to, const char *key, uint32_t type)
{
	auto_free char *text = walk->status ? NULL : spell_declaration(walk->btf, type, "", 0);

	walk_takes(walk, text);
	json_add_text(to, key, text);
}

static void add_enumerators(struct walk *walk, json_object *to, const struct btf_type *t)
{
	json_object *list = json_add_array(to, "enumerators");

	for (uint32_t i = 0; i < btf_vlen(t); i++) {
		struct enumerator enumerator = reader_enumerator(walk->btf, t, i);
		json_object *object = json_add_object(list, NULL);

		json_add_text(object, "name", enumerator.name);
		value_to_json(object, &enumerator);
	}
	if (enum_may_lack_values(walk->btf, t))
		json_add_flag(to, "may_lack_enumerators", true);
	walk->row_count += btf_vlen(t);
}

static void add_member(json_object *to, const struct row *row);

static void add_body(json_object *to, const struct row *outer)
{
	struct row row = { 0 };
	json_object *list;

	if (outer->body && btf_is_any_enum(outer->body))
		add_enumerators(outer->walk, to, outer->body);
	if (!outer->body || !btf_is_composite(outer->body))
		return;
	list = json_add_array(to, "members");
	while (row_next(outer, &row)) {
		json_object *object = json_add_object(list, NULL);

		if (row.walk->row_count > MAX_OBJECTS)
			row.walk->status = -ERR_LIMIT;
		add_member(object, &row);
		json_add_number(object, "hole_bits", row.hole);
	}
	json_add_number(to, "padding_bits", row_padding(outer, &row));
}

static void add_contents(json_object *to, const struct row *row)
{
	add_type(row->walk, to, "type", row->member.type);
	size_to_json(to, reader_size(row->walk->btf, row->member.type));
	add_body(to, row);
}

static void add_member(json_object *to, const struct row *row)
{
	json_add_text(to, "name", *row->member.name ? row->member.name : NULL);
	position_to_json(to, row->member.offset, row->member.bits);
	add_contents(to, row);
}

static int add_traced(json_object *to, const struct answer *answer)
{
	cleanup(clauses_free) struct clauses clauses = { 0 };
	const int ret = answer_clauses(answer, &clauses);

	clauses_to_json(&clauses, to);
	/* An empty list would say that it has none. */
	if (symbol_is_untyped(&answer->definition->symbol)) {
		json_add_text(to, "parameters", NULL);
		json_add_text(to, "variadic", NULL);
	}
	return ret;
}

static void add_untyped_variable(json_object *to, const struct symbol *symbol)
{
	auto_free char *address = idiom_address_of(symbol);

	json_add_flag(to, "per_cpu", symbol->index & UNTYPED_PER_CPU);
	json_add_text(to, "type", NULL);
	json_add_text(to, "size", NULL);
	json_add_text(to, "address_in_d", address);
}

static void add_named_type(json_object *to, const struct answer *answer, const struct row *row)
{
	const struct symbol *symbol = &answer->definition->symbol;
	auto_free char *text = NULL;

	if (!answer_is_derived(answer) && symbol->kind == SYMBOL_TYPEDEF) {
		add_contents(to, row);
		return;
	}
	text = spell_derived(symbol->btf, symbol->id, &answer->reading->name);
	walk_takes(row->walk, text);
	json_add_text(to, "type", text);
	size_to_json(to, answer_size(answer));
	if (answer_is_derived(answer) || !symbol_is_defined(symbol))
		return;
	if (symbol->kind == SYMBOL_ENUM)
		add_enumerators(row->walk, to, reader_type(symbol->btf, symbol->id));
	else
		add_body(to, row);
}

static void add_symbol(struct walk *walk, json_object *to, const struct answer *answer)
{
	const struct symbol *symbol = &answer->definition->symbol;
	const struct row row = walk_start_symbol(walk, symbol);
	json_object *modules;

	symbol_to_json(to, symbol);
	modules = json_add_array(to, "modules");
	for_each(module, &answer->definition->modules)
		json_add_text(modules, NULL, *module);
	if (symbol_is_traced(symbol)) {
		walk->status = add_traced(to, answer);
	} else if (symbol_is_untyped(symbol)) {
		add_untyped_variable(to, symbol);
	} else if (symbol->kind == SYMBOL_VARIABLE) {
		json_add_flag(to, "per_cpu", reader_is_per_cpu(symbol->btf, symbol->id));
		add_contents(to, &row);
	} else if (symbol->kind == SYMBOL_ENUMERATOR) {
		const struct enumerator enumerator =
			reader_enumerator(symbol->btf, row.body, symbol->index);
		const char *tag = reader_name(symbol->btf, symbol->id);

		value_to_json(to, &enumerator);
		json_add_text(to, "enum", *tag ? tag : NULL);
	} else {
		auto_free char *idiom = answer_is_derived(answer) ? NULL : idiom_of(symbol);

		add_named_type(to, answer, &row);
		if (idiom)
			json_add_text(to, "clause", idiom);
	}
}

static void add_place(struct walk *walk, json_object *to, const struct destination *place)
{
	const struct row row = walk_start(walk, place->member);

	json_add_text(to, "kind", "member");
	add_member(to, &row);
	add_type(walk, to, "container", place->container.id);
	json_add_text(to, "module", place->container.module);
}

int answer_to_json(const struct answer *answer, json_object *to)
{
	struct walk walk = answer_walk(answer);

	if (answer->place)
		add_place(&walk, to, answer->place);
	else
		add_symbol(&walk, to, answer);
	return walk.status;
}
