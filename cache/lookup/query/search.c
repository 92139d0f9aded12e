// SPDX-License-Identifier: MIT
#include "cache/lookup/query/search.h"

#include <fnmatch.h>
#include <stdio.h>

#include "cache/lookup/query/name_index.h"
#include "cache/lookup/query/resolve.h"

#define MAX_DEPTH 100
#define MAX_VISITS 200000

enum {
	LEADS_UNKNOWN,
	LEADS_NOWHERE,
	LEADS_ELSEWHERE, /* but it has members of its own */
	LEADS_TO_USED
};

struct search {
	const struct conditions *conditions;
	const char *pattern;
	char module[NAME_MAX + 1]; /* a glob, or empty */
	unsigned int kinds;
	struct type_name used;
	enum symbol_kind used_kind;
	unsigned int visits; /* within the symbol at hand */
	/* For each type of vmlinux in its best form, what leads_to_used() has found; or NULL. */
	const struct btf_reader *vmlinux;
	uint8_t *known;
	uint32_t known_count; /* 0 while the symbol at hand has other ids */
	match_list *out;
};

/* fnmatch() is slow, and most names differ from a pattern before its first wildcard. */
static bool matches(const char *pattern, const char *name)
{
	for (; !strchr("*?[\\", *pattern); pattern++, name++) {
		if (*pattern != *name)
			return false;
	}
	return *pattern ? fnmatch(pattern, name, 0) == 0 : !*name;
}

static bool is_used_type(const struct search *search, const struct btf_reader *btf, uint32_t id)
{
	const char *spelling, *name;

	if (id && (!reader_type(btf, id)->name_off ||
		   symbol_kind_of(reader_type(btf, id)) != search->used_kind))
		return false;
	name = id ? reader_name(btf, id) : "void";
	for (size_t i = 0; (spelling = type_name_spelling(&search->used, i)); i++) {
		if (strcmp(name, spelling) == 0)
			return true;
	}
	return false;
}

static bool leads_nowhere(const struct search *search, uint32_t id)
{
	return id < search->known_count && search->known[id] == LEADS_NOWHERE;
}

static bool leads_to_used(struct search *search, const struct btf_reader *btf, uint32_t id,
			  unsigned int depth);

/* Follows typedefs, pointers, arrays and prototypes, but stops at a struct that has a name. */
static bool follow(struct search *search, const struct btf_reader *btf, uint32_t id,
		   unsigned int depth)
{
	for (unsigned int pointers = 0; depth < MAX_DEPTH && ++search->visits < MAX_VISITS;) {
		const struct btf_type *t = reader_type(btf, id);

		if (is_used_type(search, btf, id))
			return pointers >= search->used.pointers;
		for (uint32_t i = 0; btf_is_func_proto(t) && i < btf_vlen(t); i++) {
			if (!leads_nowhere(search, btf_params(t)[i].type) &&
			    btf_params(t)[i].type &&
			    leads_to_used(search, btf, btf_params(t)[i].type, depth + 1))
				return true;
		}
		if (btf_is_array(t))
			id = btf_array(t)->type;
		else if (btf_is_ptr(t) || btf_is_mod(t) || btf_is_typedef(t) ||
			 btf_is_func_proto(t))
			id = t->type;
		else
			break;
		pointers = btf_is_func_proto(t) ? 0 : pointers + btf_is_ptr(t);
	}
	return false;
}

/* The struct or union at @id if it is part of its owner: anonymous, or of a type without a name. */
static const struct btf_type *inner_body(const struct btf_reader *btf, uint32_t id, bool anonymous)
{
	const struct btf_type *t = reader_type(btf, anonymous ? reader_resolve(btf, id) : id);

	for (int steps = 0; steps < MAX_DEPTH && (btf_is_mod(t) || btf_is_array(t)); steps++)
		t = reader_type(btf, btf_is_array(t) ? btf_array(t)->type : t->type);
	return btf_is_composite(t) && (anonymous || !t->name_off) ? t : NULL;
}

/* Most members and parameters are of a few types. */
static bool leads_to_used(struct search *search, const struct btf_reader *btf, uint32_t id,
			  unsigned int depth)
{
	if (id >= search->known_count)
		return follow(search, btf, id, depth);
	if (search->known[id] != LEADS_UNKNOWN)
		return search->known[id] == LEADS_TO_USED;
	if (follow(search, btf, id, depth))
		search->known[id] = LEADS_TO_USED;
	else
		search->known[id] = inner_body(btf, id, true) ? LEADS_ELSEWHERE : LEADS_NOWHERE;
	return search->known[id] == LEADS_TO_USED;
}

static bool find_member(struct search *search, const struct btf_reader *btf,
			const struct btf_type *t, unsigned int depth, struct member *out)
{
	const struct conditions *conditions = search->conditions;

	for (uint32_t i = 0; i < btf_vlen(t) && depth < MAX_DEPTH && ++search->visits < MAX_VISITS;
	     i++) {
		const struct btf_member *raw = &btf_members(t)[i];
		const struct btf_type *inner;
		const char *name;

		if (leads_nowhere(search, raw->type))
			continue;
		name = reader_string(btf, raw->name_off);
		if ((!conditions->member || (*name && matches(conditions->member, name))) &&
		    (!conditions->uses || leads_to_used(search, btf, raw->type, depth))) {
			*out = reader_member(btf, t, i);
			return true;
		}
		inner = inner_body(btf, raw->type, !*name);
		if (inner && find_member(search, btf, inner, depth + 1, out)) {
			out->offset += btf_member_bit_offset(t, i);
			return true;
		}
	}
	return false;
}

static bool meets_conditions(struct search *search, struct match *match)
{
	const struct symbol *symbol = &match->symbol;
	const struct btf_type *t = reader_type(symbol->btf, symbol->id), *body = t;

	if (!search->conditions->member && !search->conditions->uses)
		return true;
	search->visits = 0;
	search->known_count =
		search->known && (symbol->btf->base ?: symbol->btf) == search->vmlinux ?
			search->vmlinux->end_id :
			0;
	if (btf_is_func(t))
		body = NULL;
	else if (!btf_is_composite(t))
		body = inner_body(symbol->btf, t->type, false);
	if (body)
		return find_member(search, symbol->btf, body, 0, &match->member);
	return !search->conditions->member && leads_to_used(search, symbol->btf, t->type, 0);
}

static int consider(const struct symbol *symbol, void *arg)
{
	struct search *search = arg;
	struct match match = { .symbol = *symbol };

	if ((search->pattern && !matches(search->pattern, symbol->name)) ||
	    !symbol_is_defined(symbol) ||
	    (*search->module && !matches(search->module, symbol->unit->name)) ||
	    !meets_conditions(search, &match))
		return 0;
	return vector_push(search->out, match);
}

static void parse_pattern(struct search *search, const char *pattern)
{
	const char *tick;

	pattern += strspn(pattern, " ");
	for (enum symbol_kind kind = SYMBOL_STRUCT; kind <= SYMBOL_ENUM; kind++) {
		if (strncmp(pattern, symbol_keyword(kind), strlen(symbol_keyword(kind))) == 0) {
			search->kinds &= 1u << kind;
			pattern += strlen(symbol_keyword(kind));
			pattern += strspn(pattern, " ");
		}
	}
	tick = strchr(pattern, '`');
	if (tick == pattern)
		snprintf(search->module, sizeof(search->module), "vmlinux");
	else if (tick)
		snprintf(search->module, sizeof(search->module), "%.*s", (int)(tick - pattern),
			 pattern);
	if (!strchr(search->module, '['))
		module_name_normalize(search->module);
	search->pattern = tick ? tick + 1 : pattern;
}

static int parse_used(struct search *search, struct browser *browser, struct error *err)
{
	cleanup(meanings_free) meaning_list meanings = { 0 };
	int ret = type_name_parse(search->conditions->uses, &search->used, err);

	search->used.has_declarator = true; /* so only a type will do */
	ret = ret ?: resolve_name(browser, &search->used, false, &meanings, err);
	if (!ret)
		search->used_kind = meanings.items[0].symbol.kind;
	return ret;
}

static bool is_match(const char *name, const void *pattern)
{
	return matches(pattern, name);
}

static int read_modules(const struct search *search, struct browser *browser, struct error *err)
{
	const char *member = search->conditions->member;
	struct unit *unit;

	if (*search->module && !strpbrk(search->module, "*?[\\"))
		return browser_find_unit(browser, search->module, &unit, err);
	if (search->kinds & ~TYPE_KINDS && search->pattern)
		return name_index_read_modules(browser, is_match, search->pattern, err) ?:
			       browser_read_types(browser, NULL, err);
	if (search->kinds & ~TYPE_KINDS)
		return browser_read_everything(browser, err);
	return browser_read_types(browser, member && !strpbrk(member, "*?[\\") ? member : NULL,
				  err);
}

static int compare_matches(const void *left, const void *right)
{
	const struct symbol *a = &((const struct match *)left)->symbol,
			    *b = &((const struct match *)right)->symbol;
	int order = strcmp(a->name, b->name) ?: (int)a->kind - (int)b->kind;

	if (order || a->unit == b->unit)
		return order ?: (a->id > b->id) - (a->id < b->id);
	if (!a->btf->base || !b->btf->base)
		return a->btf->base ? 1 : -1;
	return strcmp(a->unit->name, b->unit->name);
}

int search_symbols(struct browser *browser, const struct conditions *conditions, match_list *out,
		   struct error *err)
{
	struct search search = { .conditions = conditions,
				 .kinds = conditions->kinds ?: ALL_KINDS,
				 .out = out };
	auto_free uint8_t *known = NULL;
	int ret = conditions->uses ? parse_used(&search, browser, err) : 0;

	if (conditions->pattern)
		parse_pattern(&search, conditions->pattern);
	if (conditions->member)
		search.kinds &= KINDS(STRUCT) | KINDS(UNION) | KINDS(TYPEDEF);
	if (conditions->uses)
		search.kinds &= ~(KINDS(BASE) | KINDS(ENUM) | KINDS(ENUMERATOR));
	search.vmlinux = unit_reader(&browser->vmlinux);
	search.known = known = conditions->uses ? calloc(search.vmlinux->end_id, 1) : NULL;
	ret = ret ?: read_modules(&search, browser, err);
	if (!ret && browser_for_each_symbol(browser, search.kinds, consider, &search))
		ret = fail_memory(err, "the search");
	vector_sort(out, compare_matches);
	return ret;
}
