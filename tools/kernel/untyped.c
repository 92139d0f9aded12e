// SPDX-License-Identifier: MIT
#include "tools/kernel/untyped.h"

#include <stdio.h>

#include "cache/base/reserved.h"
#include "tools/kernel/image/symbol_table.h"

/*
 * A symbol's letter does not always tell what it is: 7.2 for x86-64 gives its variables that of
 * code, and only some kernels have one for per-CPU variables. So its place counts too. That is its
 * address; or if the kernel hides those, the position of its line, which is in the same order.
 */
struct places {
	const char *text;
	bool has_addresses;
	struct range {
		uint64_t start, end;
	} data, per_cpu;
};

static uint64_t place_of(const struct places *places, const char *line)
{
	return places->has_addresses ? strtoull(line, NULL, 16) : (uint64_t)(line - places->text);
}

/* Of the line that has this @ending; or 0. */
static uint64_t find_place(const struct places *places, const char *ending)
{
	const char *line = strstr(places->text, ending);

	while (line && line > places->text && line[-1] != '\n')
		line--;
	return line ? place_of(places, line) : 0;
}

static struct places places_in(const char *text)
{
	struct places places = { text, .has_addresses = true };

	places.has_addresses = find_place(&places, " _stext\n") != 0;
	places.data.start = find_place(&places, " _sdata\n");
	places.data.end = find_place(&places, " _edata\n");
	places.per_cpu.start = find_place(&places, " __per_cpu_start\n");
	places.per_cpu.end = find_place(&places, " __per_cpu_end\n");
	return places;
}

static bool is_within(struct range range, uint64_t place)
{
	return range.start && place >= range.start && place < range.end;
}

static char letter_of(const struct places *places, const char *line, char type)
{
	const uint64_t place = place_of(places, line);

	if (type == 'a' || type == 'A' || is_within(places->per_cpu, place))
		return ENTRY_PER_CPU;
	return strchr("tTwW", type) && !is_within(places->data, place) ? ENTRY_FUNCTION :
									 ENTRY_VARIABLE;
}

/* A module's lines come in one run. */
static struct blob *table_for(struct browser *browser, const char *module, size_t length)
{
	struct loaded_table *last;

	if (browser->loaded.count) {
		last = vector_last(&browser->loaded);
		if (strlen(last->module) == length && memcmp(last->module, module, length) == 0)
			return &last->symbols;
	}
	if (vector_push(&browser->loaded, (struct loaded_table){ 0 }))
		return NULL;
	last = vector_last(&browser->loaded);
	snprintf(last->module, sizeof(last->module), "%.*s", (int)length, module);
	return &last->symbols;
}

/* @line is such as "ffffffffc0a01000 t xfs_readsb\t[xfs]". */
static int add_line(struct browser *browser, const struct places *places, const char *line)
{
	const char *type = line + strcspn(line, " \n"), *name;
	struct blob *table = &browser->vmlinux.symbols;
	size_t length;

	if (*type != ' ' || !type[1] || type[2] != ' ')
		return 0;
	name = type + 3;
	length = strcspn(name, "\t\n");
	if (name[length] == '\t' && name[length + 1] == '[')
		table = table_for(browser, name + length + 2, strcspn(name + length + 2, "]\n"));
	return table ? symbol_table_add(table, letter_of(places, line, type[1]), name, length) :
		       -ENOMEM;
}

static int read_lines(struct browser *browser)
{
	struct places places;
	const char *line;

	if (!browser->symbol_lines.get)
		return 0;
	line = browser->symbol_lines.get(browser->symbol_lines.state);
	browser->symbol_lines.get = NULL;
	if (!line)
		return 0;
	places = places_in(line);
	for (; *line; line += *line == '\n') {
		if (add_line(browser, &places, line))
			return -ENOMEM;
		line = strchrnul(line, '\n');
	}
	return 0;
}

bool untyped_are_known(struct browser *browser)
{
	return read_lines(browser) == 0 && browser->vmlinux.symbols.size;
}

struct collection {
	struct browser *browser;
	const char *name, *module; /* NULL for any */
	unsigned int kinds;
	symbol_list *symbols;
};

static bool is_wanted(const char *entry, const void *arg)
{
	const struct collection *c = arg;

	return c->kinds & (*entry == ENTRY_FUNCTION ? KINDS(FUNCTION) : KINDS(VARIABLE)) &&
	       (!c->name || strcmp(entry + 1, c->name) == 0);
}

static int collect(const struct collection *c, const char *module, const struct btf_reader *btf,
		   const struct blob *table)
{
	if (c->module && strcmp(c->module, module) != 0)
		return 0;
	for_each_entry(entry, table)
	{
		const struct symbol symbol = {
			entry + 1, *entry == ENTRY_FUNCTION ? SYMBOL_FUNCTION : SYMBOL_VARIABLE,
			module, btf, .index = *entry == ENTRY_PER_CPU ? UNTYPED_PER_CPU : 0
		};

		if (is_wanted(entry, c) && vector_push(c->symbols, symbol))
			return -ENOMEM;
	}
	return 0;
}

static int compare_symbols(const void *left, const void *right)
{
	return symbol_compare(left, right);
}

/* In this order, one without a type stands just before the others of its name and module. */
static void drop_repeats(symbol_list *symbols)
{
	size_t kept = 0;

	vector_sort(symbols, compare_symbols);
	for_each(symbol, symbols) {
		struct symbol *next = symbol + 1;

		if (!symbol_is_untyped(symbol) || symbol == vector_last(symbols) ||
		    next->kind != symbol->kind || strcmp(next->name, symbol->name) != 0 ||
		    strcmp(next->module, symbol->module) != 0)
			symbols->items[kept++] = *symbol;
		else if (symbol_is_untyped(next))
			next->index |= UNTYPED_REPEATED;
	}
	symbols->count = kept;
}

static int collect_all(const struct collection *c, struct error *err)
{
	struct browser *browser = c->browser;
	const size_t typed = c->symbols->count;
	int ret = collect(c, VMLINUX_NAME, &browser->vmlinux.btf, &browser->vmlinux.symbols);

	browser->no_types = (struct btf_reader){ .base = &browser->vmlinux.btf,
						 .first_id = browser->vmlinux.btf.end_id,
						 .end_id = browser->vmlinux.btf.end_id };
	for_each(table, &browser->loaded) {
		if (!ret && !browser->settings.skips_modules)
			ret = collect(c, table->module, &browser->no_types, &table->symbols);
	}
	for_each(unit, &browser->modules) {
		if (!ret)
			ret = collect(c, unit->name, &browser->no_types, &unit->symbols);
	}
	if (ret)
		return fail_memory(err, "the kernel's symbols");
	if (c->symbols->count > typed)
		drop_repeats(c->symbols);
	return 0;
}

int untyped_add_named(struct browser *browser, const struct type_name *name, unsigned int kinds,
		      symbol_list *symbols, struct error *err)
{
	char module[sizeof(name->module)];
	const struct collection c = { browser, name->name, name->has_module ? module : NULL, kinds,
				      symbols };
	const struct module_match match = { { { 1u << LIST_UNTYPED, is_wanted, &c } },
					    .module_pattern = c.module };
	int ret = 0;

	if (!(kinds & (KINDS(FUNCTION) | KINDS(VARIABLE))) || !untyped_are_known(browser))
		return 0;
	memcpy(module, name->module, sizeof(module));
	module_name_normalize(module);
	if (!browser->source.vmlinux.running)
		ret = browser_match_modules(browser, &match, err);
	if (ret)
		return ret;
	return collect_all(&c, err);
}

int untyped_add_all(struct browser *browser, unsigned int kinds, symbol_list *symbols,
		    struct error *err)
{
	if (!(kinds & (KINDS(FUNCTION) | KINDS(VARIABLE))) || !untyped_are_known(browser))
		return 0;
	return collect_all(&(struct collection){ browser, .kinds = kinds, .symbols = symbols },
			   err);
}
