// SPDX-License-Identifier: MIT
#include "cache/lookup/query/resolve.h"

#include <stdio.h>

#include "cache/lookup/query/name_index.h"
#include "cache/lookup/query/nearest.h"
#include "cache/lookup/query/outline.h"

struct search {
	struct browser *browser;
	const struct type_name *name;
	unsigned int kinds;
	symbol_list found;
	bool has_read; /* the modules that may have the name */
};

static int collect(const struct symbol *symbol, void *arg)
{
	struct search *search = arg;
	const char *spelling;

	for (size_t i = 0; (spelling = type_name_spelling(search->name, i)); i++) {
		if (*symbol->name == *spelling && strcmp(symbol->name, spelling) == 0)
			return vector_push(&search->found, *symbol);
	}
	return 0;
}

/* True if something of these @kinds has been found that is more than a declaration. */
static bool has_definition(const struct search *search, unsigned int kinds)
{
	for_each(symbol, &search->found) {
		if (kinds >> symbol->kind & 1 && symbol_is_defined(symbol))
			return true;
	}
	return false;
}

static int search_unit(struct search *search, struct unit *unit, struct error *err)
{
	return unit_for_each_symbol(unit, search->kinds, collect, search) ?
		       fail_memory(err, search->name->name) :
		       0;
}

/* Replaces all that was found after the first @kept. */
static int search_modules(struct search *search, size_t kept, struct error *err)
{
	int ret = 0;

	search->found.count = kept;
	for_each(unit, &search->browser->modules)
		ret = ret ?: search_unit(search, unit, err);
	return ret;
}

static bool is_named(const char *name, const void *wanted)
{
	return strcmp(name, wanted) == 0;
}

static int search_everywhere(struct search *search, bool thorough, struct error *err)
{
	const unsigned int beyond_ctf = KINDS(FUNCTION) | KINDS(VARIABLE) | KINDS(ENUMERATOR);
	const char *name = search->name->integer ? NULL : search->name->name;
	struct browser *browser = search->browser;
	int ret = search_unit(search, &browser->vmlinux, err);
	size_t kept = search->found.count;
	bool known = has_definition(search, ALL_KINDS);

	if (ret || (known && !name))
		return ret;
	if (!search->has_read)
		ret = known && !thorough ? browser_read_stored(browser, name, err) :
					   browser_read_types(browser, name, err);
	search->has_read = true;
	ret = ret ?: search_modules(search, kept, err);
	if (ret || !(search->kinds & beyond_ctf) ||
	    has_definition(search, thorough ? TYPE_KINDS : ALL_KINDS))
		return ret;
	return name_index_read_modules(browser, is_named, search->name->name, err) ?:
		       search_modules(search, kept, err);
}

/* A module's own definition hides that of vmlinux. */
static int search_module(struct search *search, struct error *err)
{
	struct browser *browser = search->browser;
	struct unit *unit;
	int ret = browser_find_unit(browser, search->name->module, &unit, err);

	ret = ret ?: search_unit(search, unit, err);
	if (ret || unit == &browser->vmlinux || has_definition(search, ALL_KINDS))
		return ret;
	return search_unit(search, &browser->vmlinux, err);
}

static int add_meaning(meaning_list *out, const struct symbol *symbol, bool alone)
{
	struct meaning fresh = { .symbol = *symbol };
	/* One that is too large to compare counts as different from the others. */
	int ret = alone ? -ERR_LIMIT : outline_fingerprint(symbol, &fresh.fingerprint);

	if (ret == -ENOMEM)
		return ret;
	for_each(known, out) {
		if (ret || known->symbol.kind != symbol->kind ||
		    !hash_equal(&known->fingerprint, &fresh.fingerprint))
			continue;
		return *vector_last(&known->modules) == symbol->unit->name ?
			       0 :
			       vector_push(&known->modules, symbol->unit->name);
	}
	if (vector_push(out, fresh))
		return -ENOMEM;
	return vector_push(&vector_last(out)->modules, symbol->unit->name);
}

static int group(const struct search *search, meaning_list *out)
{
	bool defined = has_definition(search, ALL_KINDS);
	int ret = 0;

	for (unsigned int kind = 0; kind < SYMBOL_KIND_COUNT; kind++) {
		for_each(symbol, &search->found) {
			if (!ret && symbol->kind == kind && symbol_is_defined(symbol) == defined)
				ret = add_meaning(out, symbol, search->found.count == 1);
		}
	}
	return ret;
}

/* Reads the files behind the meanings that will be shown. Returns 1 if any had not been read. */
static int read_exactly(struct browser *browser, const meaning_list *meanings, bool all,
			struct error *err)
{
	int changed = 0;

	for_each(meaning, meanings) {
		struct unit *unit = meaning->symbol.unit;

		if (browser_is_exact(browser) && meaning->symbol.btf == &unit->stored) {
			int ret = browser_read(browser, unit, err);

			if (ret && !unit->error)
				return ret;
			changed = 1;
		}
		if (!all)
			break;
	}
	return changed;
}

static int not_found(const struct search *search, struct error *err)
{
	const struct type_name *name = search->name;
	char hint[sizeof(err->text)];

	if (!name->has_module)
		browser_read_stored(search->browser, NULL, err);
	nearest_suggest(search->browser, name, hint, sizeof(hint));
	return fail(err, ENOENT, "no type '%s%s' in %s%s%s", tag_keyword(name->tag), name->name,
		    name->has_module ? name->module : "vmlinux or any module", hint,
		    browser_is_exact(search->browser) || search->kinds != ALL_KINDS ?
			    "" :
			    " (an entry holds no functions and no per-CPU variables: name the "
			    "kernel or its BTF)");
}

static int add_void(struct search *search)
{
	struct unit *vmlinux = &search->browser->vmlinux;

	return vector_push(&search->found, (struct symbol){ "void", SYMBOL_BASE, vmlinux,
							    unit_reader(vmlinux), 0, 0 });
}

int resolve_name(struct browser *browser, const struct type_name *name, bool thorough,
		 meaning_list *out, struct error *err)
{
	struct search search = { .browser = browser, .name = name, .kinds = symbol_kinds_of(name) };
	int ret;

	do {
		meanings_free(out);
		search.found.count = 0;
		if (!name->tag && strcmp(name->name, "void") == 0)
			ret = add_void(&search) ? fail_memory(err, name->name) : 0;
		else
			ret = name->has_module ? search_module(&search, err) :
						 search_everywhere(&search, thorough, err);
		if (!ret && !search.found.count)
			ret = not_found(&search, err);
		if (!ret && group(&search, out))
			ret = fail_memory(err, name->name);
		ret = ret ?: read_exactly(browser, out, thorough, err);
	} while (ret > 0);
	vector_free(&search.found);
	return ret;
}

void meanings_free(meaning_list *meanings)
{
	for_each(meaning, meanings)
		vector_free(&meaning->modules);
	vector_free(meanings);
}

int resolve_declaration(struct browser *browser, struct symbol *type, struct error *err)
{
	cleanup(meanings_free) meaning_list meanings = { 0 };
	struct type_name name = { .tag = TAG_STRUCT + (type->kind - SYMBOL_STRUCT), .path = "" };
	int ret;

	snprintf(name.name, sizeof(name.name), "%s", type->name);
	ret = resolve_name(browser, &name, false, &meanings, err);
	if (ret)
		return ret;
	if (!symbol_is_defined(&meanings.items[0].symbol) || meanings.count > 1)
		return fail(err, ENOENT, "%s%s is only declared here, and has %s",
			    tag_keyword(name.tag), name.name,
			    meanings.count > 1 ?
				    "several definitions elsewhere: start from one of those" :
				    "no definition anywhere");
	*type = meanings.items[0].symbol;
	return 0;
}
