// SPDX-License-Identifier: MIT
#include "tools/query/resolve.h"

#include <fnmatch.h>
#include <stdio.h>

#include "cache/base/reserved.h"
#include "tools/kernel/btf/outline.h"
#include "tools/kernel/untyped.h"
#include "tools/query/hint.h"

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

bool is_spelling(const char *text, const void *arg)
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

	if (is_spelling(symbol->name, &search->reading->name))
		xpush(symbol_is_defined(symbol) ? &search->defined : &search->declared, *symbol);
	return 0;
}

static void search_part(const struct part *part, struct search *search)
{
	const struct reading *reading = search->reading;

	symbols_visit_initial(&part->btf, part->name, reading->kinds,
			      reading->name.integer ? '\0' : *reading->name.name, collect, search);
}

/* Searches vmlinux, or the module that is named, whose own definition hides that of vmlinux. */
static int search_first_part(struct kernel *kernel, struct search *search, struct error *err)
{
	const struct type_name *name = &search->reading->name;
	const unsigned int kinds = search->reading->kinds;
	const struct part *vmlinux = &kernel->vmlinux, *part = vmlinux;
	const int ret = name->has_module ? kernel_find_part(kernel, name->module, &part, err) : 0;

	if (ret)
		return ret;
	if (kinds & KINDS(BASE) && strcmp(name->name, "void") == 0)
		xpush(&search->defined,
		      (struct symbol){ "void", SYMBOL_BASE, VMLINUX_NAME, .btf = &vmlinux->btf });
	else
		search_part(part, search);
	if (part != vmlinux && !search->defined.count)
		search_part(vmlinux, search);
	return 0;
}

static int search_modules(struct kernel *kernel, struct search *search, struct error *err)
{
	const struct reading *reading = search->reading;
	const struct module_match match = { { { reading->kinds, is_spelling, &reading->name } },
					    .skips_duplicates = search->skips_duplicates };
	int ret;

	if (reading->name.has_module || !reading->kinds ||
	    (reading->name.integer && search->defined.count))
		return 0;
	ret = kernel_match_modules(kernel, &match, err);
	if (!ret)
		kernel_visit_matched(kernel, reading->kinds, collect, search);
	return ret;
}

static void take_in_order(const struct search *search, const symbol_list *found,
			  struct resolution *out)
{
	out->symbols.count = 0;
	out->reading = search->reading;
	for (enum symbol_kind kind = 0; kind < SYMBOL_KIND_COUNT; kind++) {
		for_each(symbol, found) {
			if (symbol->kind == kind)
				xpush(&out->symbols, *symbol);
		}
	}
}

/* Returns 1 if @out has a definition. With @in_modules, a declaration is left there too. */
static int try_reading(struct kernel *kernel, const struct question *question,
		       const struct reading *reading, bool in_modules, bool everywhere,
		       struct resolution *out, struct error *err)
{
	/* Two modules that define a type alike may differ in what its members lead to. */
	cleanup(search_free) struct search search = { .reading = reading,
						      .skips_duplicates = !question->follows_each ||
									  !*reading->name.path };
	int ret = search_first_part(kernel, &search, err);

	if (!ret && (search.defined.count ? everywhere : in_modules))
		ret = search_modules(kernel, &search, err);
	if (ret)
		return ret == -ENOENT || ret == -ERR_NO_BTF ? 0 : ret;
	if (search.defined.count)
		take_in_order(&search, &search.defined, out);
	else if (in_modules && !out->symbols.count && search.declared.count)
		take_in_order(&search, &search.declared, out);
	return search.defined.count != 0;
}

/* Returns 1 if @out has a definition. */
static int find_typed(struct kernel *kernel, const struct question *question, bool everywhere,
		      struct resolution *out, struct error *err)
{
	for (int in_modules = 0; in_modules <= 1; in_modules++) {
		for_each(reading, &question->readings) {
			int ret = 0;

			if (in_modules || !reading->is_fallback)
				ret = try_reading(kernel, question, reading, in_modules, everywhere,
						  out, err);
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

static int find_untyped(struct kernel *kernel, const struct question *question,
			struct resolution *out, struct error *err)
{
	auto_vector symbol_list found = { 0 };

	for_each(reading, &question->readings) {
		const int ret =
			untyped_add_named(kernel, &reading->name, reading->kinds, &found, err);

		if (ret)
			return ret;
		if (found.count) {
			vector_free(&out->symbols);
			*out = (struct resolution){ found, reading };
			found.items = NULL;
			break;
		}
	}
	return out->symbols.count ? 0 : -ENOENT;
}

int resolve_quietly(struct kernel *kernel, const struct question *question, bool everywhere,
		    struct resolution *out, struct error *err)
{
	int ret;

	out->symbols.count = 0;
	ret = find_typed(kernel, question, everywhere, out, err);
	if (ret < 0)
		return ret;
	if (!ret || !out->symbols.count)
		return find_untyped(kernel, question, out, err);
	if (*out->reading->name.path || !(everywhere || may_be_outranked(out)))
		return 0;
	ret = untyped_add_named(kernel, &out->reading->name, out->reading->kinds, &out->symbols,
				err);
	if (!everywhere)
		put_vmlinux_first(&out->symbols);
	return ret;
}

static void add_hints(struct kernel *kernel, const struct reading *reading,
		      const struct part *module, struct error *err)
{
	const struct type_name *name = &reading->name;
	const struct module_match match = { { { ALL_KINDS, hint_is_near, name->name } },
					    .skips_duplicates = true };
	const char *colon = strchr(name->name, ':');
	struct hints hints = { name->name, .kinds = reading->kinds };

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
	part_visit(&kernel->vmlinux, ALL_KINDS, hints_consider_symbol, &hints);
	if (module)
		part_visit(module, ALL_KINDS, hints_consider_symbol, &hints);
	else if (!hints.count && kernel_match_modules(kernel, &match, IGNORED) == 0)
		kernel_visit_matched(kernel, ALL_KINDS, hints_consider_symbol, &hints);
	hints_append(&hints, err);
	if (!hints.count && name->pointers)
		error_set(err, "%s; for a pattern, use 'dtrace-cache find'", err->text);
}

/* "sched:sched_switch" is how perf names a tracepoint. */
static bool is_own_probe(const char *text)
{
	return (is_own_provider(text) && strstr(text, "::")) ||
	       fnmatch("?(:::)@(BEGIN|END|ERROR|@(tick|profile)-[0-9]*)", text, FNM_EXTMATCH) == 0;
}

int resolve_explain_miss(struct kernel *kernel, const struct question *question, struct error *err)
{
	const struct reading *reading;
	const struct type_name *name;
	const struct part *module = NULL;
	const char *what = "type", *where = "vmlinux or any module";

	if (is_own_probe(question->text))
		return fail(err, ENOENT,
			    "the kernel does not know %s: DTrace makes such probes itself, and "
			    "'dtrace -lv -n %s' shows their arguments",
			    question->text, question->text);
	if (question->status) {
		*err = question->why;
		return -ENOENT;
	}
	reading = &question->readings.items[question->likeliest];
	name = &reading->name;
	if (name->has_module) {
		int ret = kernel_find_part(kernel, name->module, &module, err);

		if (ret)
			return ret;
		where = module->name;
	} else if (!kernel_has_module_types(kernel)) {
		where = VMLINUX_NAME;
	}
	for (enum symbol_kind kind = 0; !name->tag && kind < SYMBOL_KIND_COUNT; kind++) {
		if (reading->kinds == 1u << kind)
			what = symbol_kind_name(kind);
	}
	error_set(err, "no %s '%s%s' in %s", what, tag_keyword(name->tag), name->name, where);
	add_hints(kernel, reading, module, err);
	if (reading->kinds & KINDS(FUNCTION) && !kernel->vmlinux.btf.is_from_entry &&
	    !untyped_are_known(kernel))
		error_set(err,
			  "%s; BTF lacks some functions and most variables, and the kernel's "
			  "symbols are not at hand",
			  err->text);
	if (module && !module->btf.is_from_entry)
		return -ENOENT;
	return fail(err, ENOENT, "%s%s", err->text,
		    kernel_what_was_skipped(kernel, reading->kinds));
}

int resolve(struct kernel *kernel, const struct question *question, bool everywhere,
	    struct resolution *out, struct error *err)
{
	const int ret = resolve_quietly(kernel, question, everywhere, out, err ? err : IGNORED);

	return ret == -ENOENT && err ? resolve_explain_miss(kernel, question, err) : ret;
}

int resolve_name(struct kernel *kernel, const char *name, unsigned int kinds, symbol_list *out,
		 struct error *err)
{
	struct reading reading = { .name.path = "", .kinds = kinds };
	const struct question question = { .readings = { &reading, 1 }, .text = "" };
	struct resolution found = { 0 };
	int ret;

	snprintf(reading.name.name, sizeof(reading.name.name), "%s", name);
	ret = resolve(kernel, &question, false, &found, err);
	*out = found.symbols;
	return ret;
}

static struct definition *find_definition(definition_list *known, const struct symbol *symbol)
{
	struct definition fresh = { .symbol = *symbol };
	/* One that is too large to compare counts as different from the others. */
	const bool is_comparable = outline_fingerprint(symbol, 0, &fresh.fingerprint) == 0;

	for_each(each, known) {
		if (is_comparable && each->symbol.kind == symbol->kind &&
		    each->fingerprint == fresh.fingerprint)
			return each;
	}
	xpush(known, fresh);
	return vector_last(known);
}

void definitions_of(const symbol_list *symbols, definition_list *out)
{
	for_each(symbol, symbols) {
		struct definition *definition = find_definition(out, symbol);

		if (!definition->modules.count ||
		    *vector_last(&definition->modules) != symbol->module)
			xpush(&definition->modules, symbol->module);
	}
}

void definitions_free(definition_list *definitions)
{
	for_each(definition, definitions)
		vector_free(&definition->modules);
	vector_free(definitions);
}

int resolve_declaration(struct kernel *kernel, struct symbol *type, struct error *err)
{
	auto_vector symbol_list found = { 0 };
	cleanup(definitions_free) definition_list definitions = { 0 };
	const char *keyword = symbol_keyword(type->kind);
	const int ret = resolve_name(kernel, type->name, 1u << type->kind, &found, err);

	if (ret)
		return ret;
	definitions_of(&found, &definitions);
	if (definitions.count > 1)
		return fail(err, ENOENT,
			    "%s%s is only declared here, and has several definitions elsewhere: "
			    "start from one of those",
			    keyword, type->name);
	if (!definitions.count || !symbol_is_defined(&definitions.items[0].symbol))
		return fail(err, ENOENT,
			    "%s%s is only declared here, and no definition was found%s", keyword,
			    type->name, kernel_what_was_skipped(kernel, 0));
	*type = definitions.items[0].symbol;
	return 0;
}
