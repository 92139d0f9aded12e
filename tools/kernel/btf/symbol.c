// SPDX-License-Identifier: MIT
#include "tools/kernel/btf/symbol.h"

#include <ctype.h>
#include <stdio.h>

#include "cache/lookup/type_name.h"
#include "cache/source/hash.h"

/* The tracepoint NAME has a typedef of this name and NAME, which points to its prototype. */
#define TRACEPOINT_PREFIX "btf_trace_"

/* Making the table of names takes as long as this many searches without it. */
#define SEARCHES_WITHOUT_TABLE 32

const char *symbol_keyword(enum symbol_kind kind)
{
	bool tagged = kind >= SYMBOL_STRUCT && kind <= SYMBOL_ENUM;

	return tag_keyword(tagged ? TAG_STRUCT + (kind - SYMBOL_STRUCT) : TAG_NONE);
}

enum symbol_kind symbol_kind_of(const struct btf_type *t)
{
	/* Each is one more than the kind, so that 0 stands for none. */
	static const uint8_t kinds[128] = {
		[BTF_KIND_INT] = 1 + SYMBOL_BASE,	 [BTF_KIND_FLOAT] = 1 + SYMBOL_BASE,
		[BTF_KIND_TYPEDEF] = 1 + SYMBOL_TYPEDEF, [BTF_KIND_STRUCT] = 1 + SYMBOL_STRUCT,
		[BTF_KIND_UNION] = 1 + SYMBOL_UNION,	 [BTF_KIND_FWD] = 1 + SYMBOL_STRUCT,
		[BTF_KIND_ENUM] = 1 + SYMBOL_ENUM,	 [BTF_KIND_ENUM64] = 1 + SYMBOL_ENUM,
		[BTF_KIND_FUNC] = 1 + SYMBOL_FUNCTION,	 [BTF_KIND_VAR] = 1 + SYMBOL_VARIABLE,
	};

	if (info_kind(t->info) == BTF_KIND_FWD && btf_kflag(t))
		return SYMBOL_UNION;
	return kinds[info_kind(t->info)] ? kinds[info_kind(t->info)] - 1 : SYMBOL_KIND_COUNT;
}

int symbol_compare(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;
	int order = strcmp(a->name, b->name);

	if (order)
		return order;
	if (a->kind != b->kind)
		return (int)a->kind - (int)b->kind;
	if (!a->btf->base != !b->btf->base)
		return a->btf->base ? 1 : -1;
	order = strcmp(a->module, b->module);
	if (order)
		return order;
	return (a->id > b->id) - (a->id < b->id);
}

bool symbol_is_defined(const struct symbol *symbol)
{
	const struct btf_type *t = reader_type(symbol->btf, symbol->id);

	return btf_is_int(t) ? btf_int_bits(t) == t->size * 8 : !reader_is_declaration(t);
}

uint32_t symbol_type(const struct symbol *symbol)
{
	const struct btf_type *t = reader_type(symbol->btf, symbol->id);

	if (symbol->kind == SYMBOL_TRACEPOINT)
		return reader_type(symbol->btf, t->type)->type;
	return btf_is_typedef(t) || btf_is_func(t) || btf_is_var(t) ? t->type : symbol->id;
}

static int visit_enumerators(struct symbol symbol, char initial, symbol_visitor *visit, void *arg)
{
	const struct btf_type *t = reader_type(symbol.btf, symbol.id);
	int ret = 0;

	symbol.kind = SYMBOL_ENUMERATOR;
	for (symbol.index = 0; !ret && symbol.index < btf_vlen(t); symbol.index++) {
		symbol.name = reader_enumerator_name(symbol.btf, t, symbol.index);
		if (!initial || *symbol.name == initial)
			ret = visit(&symbol, arg);
	}
	return ret;
}

static int visit_tracepoint(struct symbol symbol, symbol_visitor *visit, void *arg)
{
	const char *name = reader_name(symbol.btf, symbol.id);

	if (strncmp(name, TRACEPOINT_PREFIX, strlen(TRACEPOINT_PREFIX)) != 0)
		return 0;
	symbol.kind = SYMBOL_TRACEPOINT;
	symbol.name = name + strlen(TRACEPOINT_PREFIX);
	if (!*symbol.name || !btf_is_func_proto(reader_type(symbol.btf, symbol_type(&symbol))))
		return 0;
	return visit(&symbol, arg);
}

int symbols_visit_initial(const struct btf_reader *btf, const char *module, unsigned int kinds,
			  char initial, symbol_visitor *visit, void *arg)
{
	const uint32_t with_inner_names =
		1u << BTF_KIND_ENUM | 1u << BTF_KIND_ENUM64 | 1u << BTF_KIND_TYPEDEF;
	struct symbol symbol = { .module = module, .btf = btf };
	int ret = 0;

	for (uint32_t id = btf->first_id; !ret && id < btf->end_id; id++) {
		const struct btf_type *t = reader_type(btf, id);
		const char *name = reader_string(btf, t->name_off);

		if (initial && *name != initial && !(with_inner_names >> info_kind(t->info) & 1))
			continue;
		symbol.id = id;
		symbol.name = name;
		symbol.kind = symbol_kind_of(t);
		if (kinds >> symbol.kind & 1 && *name)
			ret = visit(&symbol, arg);
		if (!ret && symbol.kind == SYMBOL_ENUM && kinds & KINDS(ENUMERATOR))
			ret = visit_enumerators(symbol, initial, visit, arg);
		if (!ret && symbol.kind == SYMBOL_TYPEDEF && kinds & KINDS(TRACEPOINT))
			ret = visit_tracepoint(symbol, visit, arg);
	}
	return ret;
}

static uint32_t *first_of(const struct btf_reader *btf, const char *name)
{
	return &btf->names->first[hash_mix(0, name, strlen(name)) % btf->offsets.count];
}

static void make_table(const struct btf_reader *btf)
{
	struct name_table *table = btf->names;

	table->first = xcalloc(2 * btf->offsets.count, sizeof(uint32_t));
	table->next = table->first + btf->offsets.count;
	for (uint32_t id = btf->end_id - 1; id >= btf->first_id; id--) {
		uint32_t *first = first_of(btf, reader_name(btf, id));

		table->next[id - btf->first_id] = *first;
		*first = id;
	}
}

static bool defines(const struct btf_reader *btf, uint32_t id, enum symbol_kind kind,
		    const char *name)
{
	const struct btf_type *t = reader_type(btf, id);
	const char *own = reader_string(btf, t->name_off);

	return *own == *name && symbol_kind_of(t) == kind && strcmp(own, name) == 0 &&
	       symbol_is_defined(&(struct symbol){ .btf = btf, .id = id });
}

uint32_t symbols_find_next(const struct btf_reader *btf, enum symbol_kind kind, const char *name,
			   uint32_t after)
{
	char prefixed[LIMIT_NAME_LENGTH + sizeof(TRACEPOINT_PREFIX)];
	struct name_table *table = btf->names;

	if (!btf->offsets.count || !*name)
		return 0;
	if (kind == SYMBOL_TRACEPOINT) {
		snprintf(prefixed, sizeof(prefixed), TRACEPOINT_PREFIX "%s", name);
		return symbols_find_next(btf, SYMBOL_TYPEDEF, prefixed, after);
	}
	if (table->searches < SEARCHES_WITHOUT_TABLE) {
		table->searches++;
		for (uint32_t id = after ? after + 1 : btf->first_id; id < btf->end_id; id++) {
			if (defines(btf, id, kind, name))
				return id;
		}
		return 0;
	}
	if (!table->first)
		make_table(btf);
	for (uint32_t id = *first_of(btf, name); id; id = table->next[id - btf->first_id]) {
		if (id > after && defines(btf, id, kind, name))
			return id;
	}
	return 0;
}

bool is_plain_name(const char *name)
{
	const char *at = name;

	while (isalnum((unsigned char)*at) || *at == '_')
		at++;
	return at > name && !*at;
}

bool is_identifier(const char *name)
{
	return is_plain_name(name) && !isdigit((unsigned char)*name);
}
