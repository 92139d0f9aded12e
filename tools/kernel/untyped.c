// SPDX-License-Identifier: MIT
#include "tools/kernel/untyped.h"

#include "tools/kernel/image/symbol_table.h"
#include "tools/kernel/lists.h"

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
static struct blob *table_for(struct kernel *kernel, const char *module, size_t length)
{
	const char *last = kernel->loaded.count ? vector_last(&kernel->loaded)->name : "";

	if (!kernel->loaded.count || strlen(last) != length || memcmp(last, module, length) != 0)
		xpush(&kernel->loaded, (struct part){ .name = allocated(strndup(module, length)) });
	return &vector_last(&kernel->loaded)->symbols;
}

/* @line is such as "ffffffffc0a01000 t xfs_readsb\t[xfs]". */
static void add_line(struct kernel *kernel, const struct places *places, const char *line)
{
	const char *type = line + strcspn(line, " \n"), *name;
	struct blob *table = &kernel->vmlinux.symbols;
	size_t length;

	if (*type != ' ' || !type[1] || type[2] != ' ')
		return;
	name = type + 3;
	length = strcspn(name, "\t\n");
	if (name[length] == '\t' && name[length + 1] == '[')
		table = table_for(kernel, name + length + 2, strcspn(name + length + 2, "]\n"));
	symbol_table_add(table, letter_of(places, line, type[1]), name, length);
}

bool untyped_are_known(struct kernel *kernel)
{
	if (!kernel->has_read_symbols) {
		const struct places places = places_in(kernel_symbol_lines(kernel));

		for (const char *line = places.text; *line; line += *line == '\n') {
			add_line(kernel, &places, line);
			line = strchrnul(line, '\n');
		}
		kernel->no_types = (struct btf_reader){ .base = &kernel->vmlinux.btf,
							.first_id = kernel->vmlinux.btf.end_id,
							.end_id = kernel->vmlinux.btf.end_id };
		kernel->has_read_symbols = true;
	}
	return kernel->vmlinux.symbols.size;
}

struct collection {
	struct kernel *kernel;
	const char *name, *module; /* NULL for any */
	unsigned int kinds;
	symbol_list *symbols;
};

static enum symbol_kind kind_of(const char *entry)
{
	return *entry == ENTRY_FUNCTION || *entry == ENTRY_COPY ? SYMBOL_FUNCTION : SYMBOL_VARIABLE;
}

static bool is_wanted(const char *entry, const void *arg)
{
	const struct collection *c = arg;

	return c->kinds >> kind_of(entry) & 1 && (!c->name || strcmp(c->name, entry + 1) == 0);
}

static void collect(const struct collection *c, const struct part *part,
		    const struct btf_reader *btf)
{
	if (c->module && strcmp(c->module, part->name) != 0)
		return;
	for_each_entry(entry, &part->symbols) {
		if (is_wanted(entry, c))
			xpush(c->symbols,
			      (struct symbol){ entry + 1, kind_of(entry), part->name, btf,
					       .index = *entry == ENTRY_PER_CPU ? UNTYPED_PER_CPU :
										  0 });
	}
}

/* In this order, one without a type stands just before the others of its name and module. */
static void drop_repeats(symbol_list *symbols)
{
	size_t kept = 0;

	vector_sort(symbols, symbol_compare);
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

static void collect_all(const struct collection *c)
{
	struct kernel *kernel = c->kernel;
	const size_t typed = c->symbols->count;

	collect(c, &kernel->vmlinux, &kernel->vmlinux.btf);
	for_each(part, &kernel->loaded) {
		if (!(kernel->options.given & OPTION(NO_MODULES)))
			collect(c, part, &kernel->no_types);
	}
	for_each(part, &kernel->modules)
		collect(c, part, &kernel->no_types);
	if (c->symbols->count > typed)
		drop_repeats(c->symbols);
}

int untyped_add_named(struct kernel *kernel, const struct type_name *name, unsigned int kinds,
		      symbol_list *symbols, struct error *err)
{
	auto_free char *module = xstrdup(name->module);
	const struct collection c = { kernel, name->name, name->has_module ? module : NULL, kinds,
				      symbols };
	const struct module_match match = { { { 1u << LIST_UNTYPED, is_wanted, &c } },
					    .module_pattern = c.module };
	int ret = 0;

	if (!(kinds & (KINDS(FUNCTION) | KINDS(VARIABLE))) || !untyped_are_known(kernel))
		return 0;
	module_name_normalize(module);
	/* The running kernel has shown the symbols of its loaded modules already. */
	if (!kernel_is_running(kernel) || kernel->has_unloaded)
		ret = kernel_match_modules(kernel, &match, err);
	if (!ret)
		collect_all(&c);
	return ret;
}

void untyped_add_all(struct kernel *kernel, unsigned int kinds, symbol_list *symbols)
{
	if (kinds & (KINDS(FUNCTION) | KINDS(VARIABLE)) && untyped_are_known(kernel))
		collect_all(&(struct collection){ kernel, .kinds = kinds, .symbols = symbols });
}

bool part_has_symbol(struct kernel *kernel, struct part *part, const char *name)
{
	if (!untyped_are_known(kernel))
		return false;
	part = kernel_loaded_part(kernel, part->name) ?: part;
	if (!part->sorted_symbols.count) {
		for_each_entry(entry, &part->symbols) {
			if (*entry != ENTRY_COPY)
				xpush(&part->sorted_symbols, entry + 1);
		}
		vector_sort(&part->sorted_symbols, compare_strings);
	}
	return vector_search(&part->sorted_symbols, &name, compare_strings);
}
