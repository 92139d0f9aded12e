// SPDX-License-Identifier: MIT
#include "tools/query/print/idioms.h"

#include <fnmatch.h>

#include "tools/cli/name_list.h"
#include "tools/kernel/btf/declarator.h"
#include "tools/kernel/untyped.h"
#include "tools/query/print/values.h"

/* A jump in BPF spans 16 bits, which the code of one clause may not outgrow. */
#define NAMES_IN_A_CLAUSE 256

/* DTrace leaves these out as it reads the kernel's symbols. */
#define HIDDEN_FROM_D                                                                       \
	"@(event|ftrace_event|types_|args_|__syscall_meta_|__p_syscall_meta_|__tracepoint|" \
	"__initcall|__setup|__pci_fixup)_*"

/* Keys are cast to this, so that a negative value is found whether or not its sign was extended. */
static const char *key_type(const struct btf_reader *btf, const struct btf_type *t)
{
	bool is_signed = false;

	for (uint32_t i = 0; i < btf_vlen(t); i++)
		is_signed |= reader_enumerator(btf, t, i).is_negative;
	if (t->size > sizeof(int32_t))
		return is_signed ? "int64_t" : "uint64_t";
	return is_signed ? "int32_t" : "uint32_t";
}

static void write_table(struct strbuf *to, const char *stem, const struct btf_reader *btf,
			const struct btf_type *t)
{
	auto_vector VECTOR(uint64_t) values = { 0 };
	auto_free bool *is_named = xcalloc(btf_vlen(t), sizeof(*is_named));
	unsigned int count = 0;

	/* A value gets only its first name. A search finds the same one of equal values each time.
	 */
	for (uint32_t i = 0; i < btf_vlen(t); i++)
		xpush(&values, reader_enumerator(btf, t, i).value);
	vector_sort(&values, compare_numbers);
	strbuf_add(to, "BEGIN\n{\n");
	for (uint32_t i = 0; i < btf_vlen(t); i++) {
		const struct enumerator enumerator = reader_enumerator(btf, t, i);
		const bool is_unsigned = !enumerator.is_negative && enumerator.value > INT64_MAX;
		const size_t rank =
			vector_search(&values, &enumerator.value, compare_numbers) - values.items;
		char value[VALUE_TEXT_SIZE];

		if (!is_identifier(enumerator.name) || is_named[rank])
			continue;
		is_named[rank] = true;
		if (count && count % NAMES_IN_A_CLAUSE == 0)
			strbuf_add(to, "}\nBEGIN\n{\n");
		count++;
		strbuf_printf(to, "    %s__table[%s%s] = \"%s\";\n", stem,
			      spell_value(value, &enumerator), is_unsigned ? "U" : "",
			      enumerator.name);
	}
	strbuf_add(to, "}\n");
}

/* An enum without a name goes by its first enumerator, which symbols_find_first() cannot find. */
static int give_id_if_named(const struct symbol *symbol, void *name)
{
	return strcmp(symbol->name, name) == 0 && symbol_is_defined(symbol) ? (int)symbol->id : 0;
}

/* The prefix of the enum's identifiers in D. Two enums of one name must not fill one table. */
static void write_stem(struct strbuf *to, const struct symbol *symbol)
{
	strbuf_add(to, is_identifier(symbol->name) ? symbol->name : "enum");
	if (symbol->btf->base && is_plain_name(symbol->module))
		strbuf_printf(to, "__%s", symbol->module);
	if (!is_identifier(symbol->name) ||
	    symbols_visit_initial(symbol->btf, NULL, 1u << symbol->kind, *symbol->name,
				  give_id_if_named, (void *)symbol->name) != (int)symbol->id)
		strbuf_printf(to, "__%u", symbol->id);
}

/*
 * The table holds pointers. A chain of ?: is too long for a jump if the enum is large, and a table
 * of strings would make every dynamic variable of the script as large as a string.
 */
static void write_enum_names(struct strbuf *to, const struct symbol *symbol,
			     const struct btf_type *t)
{
	const char *key = key_type(symbol->btf, t), *stem;
	auto_strbuf struct strbuf text = { 0 };

	write_stem(&text, symbol);
	stem = strbuf_text(&text);
	write_comment(to, "", "Paste this once, before its use, as in @[%s__name[arg0]] = count();",
		      stem);
	strbuf_printf(to, "char *%s__table[%s];\n", stem, key);
	write_table(to, stem, symbol->btf, t);
	strbuf_printf(to, "inline string %s__name[%s value] =\n", stem, key);
	strbuf_printf(to, "    %s__table[(%s)value] ?\n", stem, key);
	strbuf_printf(to, "    stringof(%s__table[(%s)value]) : lltostr((%s)value);\n", stem, key,
		      key);
}

char *idiom_address_of(const struct symbol *variable)
{
	const char *module = variable->btf->base ? variable->module : "";

	if (variable->index & UNTYPED_PER_CPU || !is_identifier(variable->name) ||
	    (*module && !is_plain_name(module)) ||
	    fnmatch(HIDDEN_FROM_D, variable->name, FNM_EXTMATCH) == 0)
		return NULL;
	return xasprintf("&%s`%s", module, variable->name);
}

static void write_variable(struct strbuf *to, const struct symbol *symbol)
{
	auto_free char *address = idiom_address_of(symbol);

	write_comment(to, "", "%s is a variable, but the BTF lacks it, so its type is unknown.",
		      symbol->name);
	if (!address) {
		write_comment(to, "", "D cannot read it: %s.",
			      symbol->index & UNTYPED_PER_CPU ?
				      "it is per-CPU, or has no address" :
				      "DTrace has no symbol by that name");
		return;
	}
	if (symbol->index & UNTYPED_REPEATED)
		write_comment(to, "",
			      "Several variables have this name, and D finds only one of them.");
	write_comment(to, "", "D takes %s for an unsigned long, whatever it is.", address + 1);
	write_comment(to, "", "With the type from the kernel's source, *(TYPE *)%s reads it.",
		      address);
}

char *idiom_of_enum_with(const struct symbol *enumerator)
{
	const struct btf_reader *btf = enumerator->btf;
	struct symbol whole = *enumerator;

	whole.name = reader_name(btf, whole.id);
	if (*whole.name)
		whole.kind = SYMBOL_ENUM;
	else
		whole.name = reader_enumerator_name(btf, reader_type(btf, whole.id), 0);
	return idiom_of(&whole);
}

char *idiom_of(const struct symbol *symbol)
{
	const struct btf_type *t =
		reader_type(symbol->btf, reader_resolve(symbol->btf, symbol->id));
	const bool is_enum =
		1u << symbol->kind & (KINDS(ENUM) | KINDS(TYPEDEF) | KINDS(ENUMERATOR)) &&
		btf_is_any_enum(t) && btf_vlen(t);
	struct strbuf text = { 0 };

	if (is_enum)
		write_enum_names(&text, symbol, t);
	else if (symbol->kind == SYMBOL_VARIABLE && symbol_is_untyped(symbol))
		write_variable(&text, symbol);
	return (char *)text.bytes.data;
}
