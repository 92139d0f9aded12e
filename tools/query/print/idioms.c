// SPDX-License-Identifier: MIT
#include "tools/query/print/idioms.h"

#include <fnmatch.h>

#include "tools/query/arguments.h"
#include "tools/kernel/untyped.h"
#include "tools/query/print/values.h"

/* A jump in BPF spans 16 bits, which the code of one clause may not outgrow. */
#define NAMES_IN_A_CLAUSE 256

/* DTrace leaves these out as it reads the kernel's symbols. */
#define HIDDEN_FROM_D                                                                       \
	"@(event|ftrace_event|types_|args_|__syscall_meta_|__p_syscall_meta_|__tracepoint|" \
	"__initcall|__setup|__pci_fixup)_*"

static bool is_first_with_its_value(const struct btf_reader *btf, const struct btf_type *t,
				    uint32_t index)
{
	const uint64_t value = reader_enumerator(btf, t, index).value;

	for (uint32_t i = 0; i < index; i++) {
		if (reader_enumerator(btf, t, i).value == value)
			return false;
	}
	return true;
}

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
	unsigned int count = 0;

	strbuf_add(to, "BEGIN\n{\n");
	for (uint32_t i = 0; i < btf_vlen(t); i++) {
		const struct enumerator enumerator = reader_enumerator(btf, t, i);
		const bool is_unsigned = !enumerator.is_negative && enumerator.value > INT64_MAX;
		char value[VALUE_TEXT_SIZE];

		if (!is_identifier(enumerator.name) || !is_first_with_its_value(btf, t, i))
			continue;
		if (count && count % NAMES_IN_A_CLAUSE == 0)
			strbuf_add(to, "}\nBEGIN\n{\n");
		count++;
		strbuf_printf(to, "    %s__table[%s%s] = \"%s\";\n", stem,
			      spell_value(value, &enumerator), is_unsigned ? "U" : "",
			      enumerator.name);
	}
	strbuf_add(to, "}\n");
}

/* The prefix of the enum's identifiers in D. Two enums of one name must not fill one table. */
static void write_stem(struct strbuf *to, const struct symbol *symbol)
{
	strbuf_add(to, is_identifier(symbol->name) ? symbol->name : "enum");
	if (symbol->btf->base && is_plain_name(symbol->module))
		strbuf_printf(to, "__%s", symbol->module);
	if (!is_identifier(symbol->name) ||
	    symbols_find_first(symbol->btf, symbol->kind, symbol->name) != symbol->id)
		strbuf_printf(to, "__%u", symbol->id);
}

/*
 * The table holds pointers. A chain of ?: is too long for a jump if the enum is large, and a table
 * of strings would make every dynamic variable of the script as large as a string.
 */
static int write_enum_names(struct strbuf *to, const struct symbol *symbol,
			    const struct btf_type *t)
{
	const char *key = key_type(symbol->btf, t), *stem;
	auto_strbuf struct strbuf text = { 0 };

	write_stem(&text, symbol);
	stem = strbuf_text(&text);
	if (!stem)
		return -ENOMEM;
	write_comment(to, "", "Paste this once, before its use, as in @[%s__name[arg0]] = count();",
		      stem);
	strbuf_printf(to, "char *%s__table[%s];\n", stem, key);
	write_table(to, stem, symbol->btf, t);
	strbuf_printf(to, "inline string %s__name[%s value] =\n", stem, key);
	strbuf_printf(to, "    %s__table[(%s)value] ?\n", stem, key);
	strbuf_printf(to, "    stringof(%s__table[(%s)value]) : lltostr((%s)value);\n", stem, key,
		      key);
	return 0;
}

int idiom_address_of(const struct symbol *variable, char **out)
{
	const char *module = variable->btf->base ? variable->module : "";
	struct strbuf text = { 0 };

	*out = NULL;
	if (variable->index & UNTYPED_PER_CPU || !is_identifier(variable->name) ||
	    (*module && !is_plain_name(module)) ||
	    fnmatch(HIDDEN_FROM_D, variable->name, FNM_EXTMATCH) == 0)
		return 0;
	strbuf_printf(&text, "&%s`%s", module, variable->name);
	return strbuf_take(&text, out);
}

static int write_variable(struct strbuf *to, const struct symbol *symbol)
{
	auto_free char *address = NULL;

	if (idiom_address_of(symbol, &address))
		return -ENOMEM;
	write_comment(to, "", "%s is a variable, but the BTF lacks it, so its type is unknown.",
		      symbol->name);
	if (!address) {
		write_comment(to, "", "D cannot read it: %s.",
			      symbol->index & UNTYPED_PER_CPU ?
				      "it is per-CPU, or has no address" :
				      "DTrace has no symbol by that name");
		return 0;
	}
	if (symbol->index & UNTYPED_REPEATED)
		write_comment(to, "",
			      "Several variables have this name, and D finds only one of them.");
	write_comment(to, "", "D takes %s for an unsigned long, whatever it is.", address + 1);
	write_comment(to, "", "With the type from the kernel's source, *(TYPE *)%s reads it.",
		      address);
	return 0;
}

int idiom_of_enum_with(const struct symbol *enumerator, char **out)
{
	const struct btf_reader *btf = enumerator->btf;
	struct symbol whole = *enumerator;

	whole.name = reader_name(btf, whole.id);
	if (*whole.name)
		whole.kind = SYMBOL_ENUM;
	else
		whole.name = reader_enumerator_name(btf, reader_type(btf, whole.id), 0);
	return idiom_of(&whole, out);
}

int idiom_of(const struct symbol *symbol, char **out)
{
	const struct btf_type *t =
		reader_type(symbol->btf, reader_resolve(symbol->btf, symbol->id));
	const bool is_enum =
		1u << symbol->kind & (KINDS(ENUM) | KINDS(TYPEDEF) | KINDS(ENUMERATOR)) &&
		btf_is_any_enum(t) && btf_vlen(t);
	auto_strbuf struct strbuf text = { 0 };
	int ret;

	*out = NULL;
	if (!is_enum && !(symbol->kind == SYMBOL_VARIABLE && symbol_is_untyped(symbol)))
		return 0;
	if (is_enum)
		ret = write_enum_names(&text, symbol, t);
	else
		ret = write_variable(&text, symbol);
	if (ret)
		return ret;
	return strbuf_take(&text, out);
}
