// SPDX-License-Identifier: MIT
#include "tools/check/view.h"

#include <fnmatch.h>
#include <stdio.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "cache/functions/symbols.h"

int view_open(struct view *out, struct kernel *kernel, const name_list *named, struct error *err)
{
	out->kernel = kernel;
	return kernel_gather(kernel, named, &out->parts, err);
}

void view_close(struct view *view)
{
	vector_free(&view->parts);
}

static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->name, b->name);
}

static int add_to_index(const struct symbol *symbol, void *index)
{
	return vector_push((symbol_list *)index, *symbol);
}

static int find_in(const struct view *view, struct part *part, const struct symbol *wanted,
		   const struct symbol **out)
{
	const struct btf_reader *btf = kernel_btf_of(view->kernel, part);
	const symbol_list *index = &part->index;
	const struct symbol *first, *end;

	if (!part->is_indexed && btf->types) {
		part->index.count = 0;
		if (symbols_visit(btf, part->name, KINDS(FUNCTION) | KINDS(TRACEPOINT),
				  add_to_index, &part->index))
			return -ENOMEM;
		vector_sort(&part->index, compare_symbols);
		part->is_indexed = true;
	}
	first = end = vector_search(index, wanted, compare_symbols);
	if (!first)
		return 0;
	while (first > index->items && compare_symbols(first - 1, wanted) == 0)
		first--;
	while (end < index->items + index->count && compare_symbols(end, wanted) == 0)
		end++;
	*out = first;
	return (int)(end - first);
}

/* The part @module is searched in round 0, and the others in round 1. */
static bool is_in_round(const struct part *part, const char *module, int round)
{
	return (strcmp(part->name, module) == 0) == (round == 0);
}

int view_find(const struct view *view, enum symbol_kind kind, const char *module, const char *name,
	      const struct symbol **out)
{
	const struct symbol wanted = { name, .kind = kind };
	int count = 0;

	for (int round = 0; round < 2; round++) {
		for_each(part, &view->parts) {
			if (is_in_round(*part, module, round))
				count = find_in(view, *part, &wanted, out);
			if (count)
				return count;
		}
	}
	return 0;
}

bool view_find_type(const struct view *view, enum symbol_kind kind, const char *module,
		    const char *name, struct symbol *out)
{
	for (int round = 0; round < 2; round++) {
		for_each(part, &view->parts) {
			const struct btf_reader *btf = kernel_btf_of(view->kernel, *part);

			if (!btf->types || !is_in_round(*part, module, round))
				continue;
			*out = (struct symbol){ name, kind, (*part)->name, btf,
						.id = symbols_find_first(btf, kind, name) };
			if (out->id)
				return true;
		}
	}
	return false;
}

static int read_symbols(const struct kernel *kernel, struct part *part)
{
	auto_blob struct blob running = { 0 };
	struct error unused;

	if (part->symbols.text)
		return 0;
	if (!kernel->is_running || part != &kernel->vmlinux)
		return symbol_names_read(&part->symbols, &part->inventory.symbols);
	if (file_load(KALLSYMS_PATH, LIMIT_UNPACKED_SIZE, &running, &unused))
		running.size = 0;
	return symbol_names_read(&part->symbols, &running);
}

int view_lacks_symbol(const struct view *view, const char *name)
{
	for_each(part, &view->parts) {
		if (read_symbols(view->kernel, *part))
			return -ENOMEM;
		if (symbol_names_have(&(*part)->symbols, name))
			return 0;
	}
	return view->kernel->vmlinux.symbols.list.count != 0;
}

static const char *next_field(char **rest)
{
	return *rest ? strsep(rest, ":") : "";
}

void description_split(const char *text, struct description *out)
{
	char *rest = out->fields;

	snprintf(out->fields, sizeof(out->fields), "%s", text);
	out->text = text;
	out->provider = next_field(&rest);
	out->module = next_field(&rest);
	out->function = next_field(&rest);
	out->name = rest ? rest : "";
}

bool field_is_exact(const char *field)
{
	return *field && !strpbrk(field, "*?[\\");
}

bool field_matches(const char *field, const char *name)
{
	return !*field || fnmatch(field, name, 0) == 0;
}

const char *view_gap_for(const struct view *view, const struct description *description)
{
	const char *provider = description->provider;
	const bool has_functions =
		(field_matches(provider, "fbt") || field_matches(provider, "rawfbt")) &&
		(field_matches(description->name, "entry") ||
		 field_matches(description->name, "return"));
	const bool has_tracepoints =
		(field_matches(provider, "sdt") || field_matches(provider, "rawtp")) &&
		field_matches(description->function, "");

	for_each(part, &view->parts) {
		const bool is_vmlinux = *part == &view->kernel->vmlinux;

		if (!(*part)->gap)
			continue;
		if (has_tracepoints || (is_vmlinux && field_matches(provider, "syscall")) ||
		    (has_functions &&
		     (is_vmlinux || field_matches(description->module, (*part)->name))))
			return (*part)->gap;
	}
	return NULL;
}
