// SPDX-License-Identifier: MIT
#include "tools/query/resolve.h"

#include <stdio.h>

#include "cache/base/reserved.h"
#include "tools/query/hint.h"
#include "tools/kernel/btf/outline.h"
#include "tools/kernel/untyped.h"

struct search {
	const struct reading *reading;
	bool skips_duplicates;
	symbol_list defined, declared;
};

static void search_free(struct search *search)
{
	vector_free(&search->defined);
	vector_free(&search->declared);
}

static bool is_spelling(const char *text, const void *arg)
{
	const struct type_name *name = arg;

	if (*text == *name->name && strcmp(text, name->name) == 0)
		return true;
	for (const char *const *other = name->integer; other && *other; other++) {
		if (strcmp(text, *other) == 0)
			return true;
	}
	return false;
}

static int collect(const struct symbol *symbol, void *arg)
{
	struct search *search = arg;

	if (!is_spelling(symbol->name, &search->reading->name))
		return 0;
	if (symbol_is_defined(symbol))
		return vector_push(&search->defined, *symbol);
	return vector_push(&search->declared, *symbol);
}

static int search_unit(const struct unit *unit, struct search *search)
{
	const struct reading *reading = search->reading;

	return symbols_visit_initial(&unit->btf, unit->name, reading->kinds,
				     reading->name.integer ? '\0' : *reading->name.name, collect,
				     search);
}

/* Searches vmlinux, or the module that is named, whose own definition hides that of vmlinux. */
static int search_first_unit(struct browser *browser, struct search *search, struct error *err)
{
	const struct type_name *name = &search->reading->name;
	const unsigned int kinds = search->reading->kinds;
	const struct unit *vmlinux = &browser->vmlinux, *unit = vmlinux;
	int ret = name->has_module ? browser_find_unit(browser, name->module, &unit, err) : 0;

	if (ret)
		return ret;
	if (kinds & KINDS(BASE) && strcmp(name->name, "void") == 0)
		ret = vector_push(
			&search->defined,
			(struct symbol){ "void", SYMBOL_BASE, VMLINUX_NAME, .btf = &vmlinux->btf });
	else
		ret = search_unit(unit, search);
	if (!ret && unit != vmlinux && !search->defined.count)
		ret = search_unit(vmlinux, search);
	return ret ? fail_memory(err, name->name) : 0;
}

static int search_modules(struct browser *browser, struct search *search, struct error *err)
{
	const struct reading *reading = search->reading;
	const struct module_match match = { { { reading->kinds, is_spelling, &reading->name } },
					    .skips_duplicates = search->skips_duplicates };
	int ret;

	if (reading->name.has_module || !reading->kinds ||
	    (reading->name.integer && search->defined.count))
		return 0;
	ret = browser_match_modules(browser, &match, err);
	if (!ret && browser_visit_matched(browser, reading->kinds, collect, search))
		return fail_memory(err, reading->name.name);
	return ret;
}

static int take_in_order(const struct search *search, const symbol_list *found,
			 struct resolution *out, struct error *err)
{
	out->reading = search->reading;
	for (enum symbol_kind kind = 0; kind < SYMBOL_KIND_COUNT; kind++) {
		for_each(symbol, found) {
			if (symbol->kind == kind && vector_push(&out->symbols, *symbol))
				return fail_memory(err, symbol->name);
		}
	}
	return 0;
}

/* Returns 1 if @out has a definition. With @in_modules, a declaration is left there too. */
static int try_reading(struct browser *browser, const struct question *question,
		       const struct reading *reading, bool in_modules, bool everywhere,
		       struct resolution *out, struct error *err)
{
	/* Two modules that define a type alike may differ in what its members lead to. */
	cleanup(search_free) struct search search = { .reading = reading,
						      .skips_duplicates = !question->follows_each ||
									  !*reading->name.path };
	int ret = search_first_unit(browser, &search, err);

	if (!ret && (search.defined.count ? everywhere : in_modules))
		ret = search_modules(browser, &search, err);
	if (ret)
		return ret == -ENOENT || ret == -ERR_NO_BTF ? 0 : ret;
	if (search.defined.count) {
		out->symbols.count = 0;
		ret = take_in_order(&search, &search.defined, out, err);
		return ret ? ret : 1;
	}
	if (in_modules && !out->symbols.count && search.declared.count)
		return take_in_order(&search, &search.declared, out, err);
	return 0;
}

/* Returns 1 if @out has a definition. */
static int find_typed(struct browser *browser, const struct question *question, bool everywhere,
		      struct resolution *out, struct error *err)
{
	for (int in_modules = 0; in_modules <= 1; in_modules++) {
		for_each(reading, &question->readings) {
			int ret = 0;

			if (in_modules || !reading->is_fallback)
				ret = try_reading(browser, question, reading, in_modules,
						  everywhere, out, err);
			if (ret)
				return ret;
		}
	}
	return 0;
}

/*
 * True if the answer is from a module, and an untyped function or variable of vmlinux could have
 * the same name. Only then is it worth reading the symbol tables.
 */
static bool may_be_outranked(const struct resolution *found)
{
	const struct symbol *first = found->symbols.items;

	return first->btf->base && !found->reading->name.has_module &&
	       !(1u << first->kind & (KINDS(STRUCT) | KINDS(UNION) | KINDS(TYPEDEF)));
}

static void put_vmlinux_first(symbol_list *symbols)
{
	size_t placed = 0;

	for_each(symbol, symbols) {
		const struct symbol moved = *symbol;
		struct symbol *to = &symbols->items[placed];

		if (moved.btf->base)
			continue;
		memmove(to + 1, to, (symbol - to) * sizeof(*to));
		*to = moved;
		placed++;
	}
}

static int find_untyped(struct browser *browser, const struct question *question,
			struct resolution *out, struct error *err)
{
	auto_vector symbol_list found = { 0 };

	for_each(reading, &question->readings) {
		const int ret =
			untyped_add_named(browser, &reading->name, reading->kinds, &found, err);

		if (ret)
			return ret;
		if (found.count) {
			resolution_free(out);
			*out = (struct resolution){ reading, found };
			found.items = NULL;
			break;
		}
	}
	return out->symbols.count ? 0 : -ENOENT;
}

int resolve_quietly(struct browser *browser, const struct question *question, bool everywhere,
		    struct resolution *out, struct error *err)
{
	int ret;

	out->symbols.count = 0;
	ret = find_typed(browser, question, everywhere, out, err);
	if (ret < 0)
		return ret;
	if (!ret || !out->symbols.count)
		return find_untyped(browser, question, out, err);
	if (*out->reading->name.path || !(everywhere || may_be_outranked(out)))
		return 0;
	ret = untyped_add_named(browser, &out->reading->name, out->reading->kinds, &out->symbols,
				err);
	if (!everywhere)
		put_vmlinux_first(&out->symbols);
	return ret;
}

static void add_hints(struct browser *browser, const struct type_name *name,
		      const struct unit *module, struct error *err)
{
	const struct module_match match = { { { ALL_KINDS, hint_is_near, name->name } },
					    .skips_duplicates = true };
	const char *colon = strchr(name->name, ':');
	struct hints hints = { .wanted = name->name };
	struct error unused;

	if (colon && colon == strrchr(name->name, ':')) {
		error_set(err, "%s; a module is named with a backquote: '%s%.*s`%s'", err->text,
			  tag_keyword(name->tag), (int)(colon - name->name), name->name, colon + 1);
		return;
	}
	if (colon) {
		error_set(err,
			  "%s; a probe must name one function, tracepoint or system call, of fbt, "
			  "rawfbt, rawtp, sdt or syscall, and only entry or return may follow that",
			  err->text);
		return;
	}
	unit_visit(&browser->vmlinux, ALL_KINDS, hints_consider_symbol, &hints);
	if (module)
		unit_visit(module, ALL_KINDS, hints_consider_symbol, &hints);
	else if (!hints.count && browser_match_modules(browser, &match, &unused) == 0)
		browser_visit_matched(browser, ALL_KINDS, hints_consider_symbol, &hints);
	hints_append(&hints, err);
	if (!hints.count && name->pointers)
		error_set(err, "%s; for a pattern, use 'dtrace-cache find'", err->text);
}

int resolve_explain_miss(struct browser *browser, const struct question *question,
			 struct error *err)
{
	const struct reading *reading;
	const struct type_name *name;
	const struct unit *module = NULL;
	const char *what = "type", *where = "vmlinux or any module";

	if (question->status) {
		*err = question->why;
		return -ENOENT;
	}
	reading = &question->readings.items[question->likeliest];
	name = &reading->name;
	if (name->has_module) {
		int ret = browser_find_unit(browser, name->module, &module, err);

		if (ret)
			return ret;
		where = module->name;
	} else if (!browser_has_module_types(browser)) {
		where = VMLINUX_NAME;
	}
	for (enum symbol_kind kind = 0; !name->tag && kind < SYMBOL_KIND_COUNT; kind++) {
		if (reading->kinds == 1u << kind)
			what = symbol_kind_name(kind);
	}
	error_set(err, "no %s '%s%s' in %s", what, tag_keyword(name->tag), name->name, where);
	add_hints(browser, name, module, err);
	if (reading->kinds & KINDS(FUNCTION) && !browser->vmlinux.btf.is_from_entry &&
	    !untyped_are_known(browser))
		error_set(err,
			  "%s; BTF lacks some functions and most variables, and the kernel's "
			  "symbols are not at hand",
			  err->text);
	if (module && !module->btf.is_from_entry)
		return -ENOENT;
	return fail(err, ENOENT, "%s%s", err->text,
		    browser_what_was_skipped(browser, reading->kinds));
}

int resolve(struct browser *browser, const struct question *question, bool everywhere,
	    struct resolution *out, struct error *err)
{
	int ret = resolve_quietly(browser, question, everywhere, out, err);

	return ret == -ENOENT ? resolve_explain_miss(browser, question, err) : ret;
}

void resolution_free(struct resolution *resolution)
{
	vector_free(&resolution->symbols);
}

static int add_definition(definition_list *out, const struct symbol *symbol)
{
	struct definition fresh = { .symbol = *symbol };
	/* One that is too large to compare counts as different from the others. */
	const bool is_comparable = outline_fingerprint(symbol, 0, &fresh.fingerprint) == 0;

	for_each(known, out) {
		if (!is_comparable || known->symbol.kind != symbol->kind ||
		    known->fingerprint != fresh.fingerprint)
			continue;
		if (*vector_last(&known->modules) == symbol->module)
			return 0;
		return vector_push(&known->modules, symbol->module);
	}
	if (vector_push(out, fresh))
		return -ENOMEM;
	return vector_push(&vector_last(out)->modules, symbol->module);
}

int definitions_of(const symbol_list *symbols, definition_list *out, struct error *err)
{
	for_each(symbol, symbols) {
		if (add_definition(out, symbol))
			return fail_memory(err, symbol->name);
	}
	return 0;
}

void definitions_free(definition_list *definitions)
{
	for_each(definition, definitions)
		vector_free(&definition->modules);
	vector_free(definitions);
}

int resolve_declaration(struct browser *browser, struct symbol *type, struct error *err)
{
	struct reading reading = { .name.path = "", .kinds = 1u << type->kind };
	const struct question question = { .readings = { &reading, 1 } };
	cleanup(resolution_free) struct resolution found = { 0 };
	cleanup(definitions_free) definition_list definitions = { 0 };
	const char *keyword = symbol_keyword(type->kind);
	int ret;

	snprintf(reading.name.name, sizeof(reading.name.name), "%s", type->name);
	ret = resolve(browser, &question, false, &found, err);
	if (ret)
		return ret;
	ret = definitions_of(&found.symbols, &definitions, err);
	if (ret)
		return ret;
	if (definitions.count > 1)
		return fail(err, ENOENT,
			    "%s%s is only declared here, and has several definitions elsewhere: "
			    "start from one of those",
			    keyword, type->name);
	if (!definitions.count || !symbol_is_defined(&definitions.items[0].symbol))
		return fail(err, ENOENT,
			    "%s%s is only declared here, and no definition was found%s", keyword,
			    type->name, browser_what_was_skipped(browser, 0));
	*type = definitions.items[0].symbol;
	return 0;
}
