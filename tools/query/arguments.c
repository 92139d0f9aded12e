// SPDX-License-Identifier: MIT
#include "tools/query/arguments.h"

#include <ctype.h>
#include <stdio.h>

#include "cache/base/reserved.h"
#include "tools/kernel/btf/outline.h"
#include "tools/kernel/btf/walk.h"

#define LARGEST_FOR_FBT 16
#define MOST_FOR_FBT 12

/* A kernel's type with one of these names needs its module's name in front. */
static const char *const words_of_d[] = {
	"counter", "import",   "offsetof", "probe",	 "provider", "self",
	"string",  "stringof", "this",	   "translator", "userland", "xlate",
};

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

static bool is_word_of_d(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(words_of_d); i++) {
		if (strcmp(name, words_of_d[i]) == 0)
			return true;
	}
	return false;
}

/* Of two types with one name in one module, that name gives D the first. */
static bool is_hidden(const struct btf_reader *btf, uint32_t id)
{
	const struct btf_type *t = reader_type(btf, id);
	struct symbol own = { reader_name(btf, id), symbol_kind_of(t), .btf = btf, .id = id };
	struct symbol first = own;
	uint64_t a, b;

	if (own.kind == SYMBOL_BASE || !symbol_is_defined(&own))
		return false;
	first.id = symbols_find_first(id < btf->first_id ? btf->base : btf, own.kind, own.name);
	return first.id != id &&
	       (outline_fingerprint(&own, 0, &a) || outline_fingerprint(&first, 0, &b) || a != b);
}

int argument_cast_to(const char *type, unsigned int index, struct argument *out)
{
	out->cast = strdup(type);
	if (out->cast && asprintf(&out->in_d, "(%s)arg%u", type, index) >= 0)
		return 0;
	out->in_d = NULL;
	return -ENOMEM;
}

/* D takes no qualifier before the name of a module. */
static int cast_to_scoped(const struct btf_reader *btf, const struct declarator *d,
			  const char *module, unsigned int index, struct argument *out)
{
	const char *qualifiers = spell_qualifiers(d->qualifiers);
	auto_free char *type = NULL;
	int length = asprintf(&type, "%s%s`%s %s%s", spell_keyword(reader_type(btf, d->base)),
			      module, reader_name(btf, d->base), qualifiers, d->text);

	if (length < 0) {
		type = NULL;
		return -ENOMEM;
	}
	if (type[length - 1] == ' ')
		type[length - 1] = '\0';
	return argument_cast_to(type, index, out);
}

int argument_cast(const struct symbol *owner, const struct declarator *d, const char *plain,
		  unsigned int index, struct argument *out)
{
	const struct btf_reader *btf = owner->btf;
	const struct btf_type *base = reader_type(btf, d->base);
	const char *name = d->base ? reader_name(btf, d->base) : "void";
	auto_free char *text = NULL;
	int ret;

	if (d->base && is_identifier(name) && is_hidden(btf, d->base)) {
		out->remark = "in D, the name of its type finds another type";
		return argument_cast_to(plain, index, out);
	}
	/* D has no cast to a pointer to a function or an array, nor to a type without a name. */
	if (strpbrk(d->text, "([") || !(is_identifier(name) || type_name_usual_spelling(name)))
		return argument_cast_to(plain, index, out);
	if (btf->base && d->base >= btf->first_id && !btf_is_fwd(base) &&
	    symbol_kind_of(base) != SYMBOL_BASE)
		return cast_to_scoped(btf, d, owner->module, index, out);
	if (is_word_of_d(name))
		return cast_to_scoped(btf, d, VMLINUX_NAME, index, out);
	ret = declarator_spell(btf, d, &text);
	if (ret)
		return ret;
	return argument_cast_to(text, index, out);
}

static int cast_to_own_type(const struct symbol *symbol, uint32_t type, unsigned int index,
			    struct argument *out)
{
	const struct btf_reader *btf = symbol->btf;
	const struct btf_type *bare = reader_type(btf, reader_resolve(btf, type));
	const bool is_signed =
		btf_is_int(bare) ? btf_int_encoding(bare) & BTF_INT_SIGNED : btf_kflag(bare);
	cleanup(declarator_free) struct declarator d = { 0 };
	const int ret = declarator_make(btf, type, "", 0, &d);

	if (ret)
		return ret;
	return argument_cast(symbol, &d,
			     btf_is_ptr(bare) ? "void *" : spell_integer(bare->size, is_signed),
			     index, out);
}

/* Looks for the first integer, enum or pointer that fills all @size bytes of @outer. */
static bool find_filling_member(const struct row *outer, int64_t size, struct member *out)
{
	const struct btf_reader *btf = outer->walk->btf;

	for_each_row(row, outer)
	{
		const struct btf_type *t = reader_type(btf, reader_resolve(btf, row.member.type));

		if (row.member.bits || reader_size(btf, row.member.type) != size)
			continue;
		if (btf_is_int(t) || btf_is_any_enum(t) || btf_is_ptr(t)) {
			*out = row.member;
			return true;
		}
		if (btf_is_composite(t) && find_filling_member(&row, size, out))
			return true;
	}
	return false;
}

/* A small struct comes in one register, and D casts no integer to a struct. */
static int cast_small_struct(const struct symbol *symbol, uint32_t type, unsigned int index,
			     struct argument *out)
{
	struct walk walk = { .btf = symbol->btf, .expands = true };
	const struct row row = walk_start(&walk, (struct member){ .name = "", .type = type });
	const int64_t size = reader_size(symbol->btf, type);
	struct member member;

	if (find_filling_member(&row, size, &member)) {
		out->member = member.name;
		return cast_to_own_type(symbol, member.type, index, out);
	}
	out->remark = "the bytes of a struct that is passed by value";
	return argument_cast_to(spell_integer(size, false), index, out);
}

/* Clears @in_order if this one may take other than one register. */
static int describe(const struct symbol *symbol, uint32_t type, unsigned int index, bool *in_order,
		    struct argument *out)
{
	const struct btf_reader *btf = symbol->btf;
	const struct btf_type *t = reader_type(btf, reader_resolve(btf, type));
	const int64_t size = reader_size(btf, type);
	const bool fits =
		size > 0 && size <= btf->pointer_size && !btf_is_float(t) && !btf_is_array(t);
	int ret = spell_declaration(btf, type, "", 0, &out->type);

	if (!*in_order)
		out->remark = "its register depends on how an earlier value is passed";
	else if (!fits)
		out->remark = "it is passed by value, and no cast reaches it";
	else if (index >= D_ARGUMENTS)
		out->remark = PAST_D_ARGUMENTS;
	/* The kernel hands a raw tracepoint each argument as one integer. */
	*in_order &= fits || symbol->kind == SYMBOL_TRACEPOINT;
	if (ret || out->remark)
		return ret;
	if (btf_is_composite(t))
		return cast_small_struct(symbol, type, index, out);
	return cast_to_own_type(symbol, type, index, out);
}

/* A tracepoint's own prototype has no names for its parameters, but those of its helpers have. */
static const struct btf_type *prototype_with_names(const struct symbol *symbol)
{
	static const char *const helpers[] = { "__traceiter_", "__probestub_", "__bpf_trace_" };
	const struct btf_reader *btf = symbol->btf;
	const struct btf_type *own = reader_type(btf, symbol_type(symbol));
	char name[LIMIT_NAME_LENGTH];

	for (size_t i = 0; symbol->kind == SYMBOL_TRACEPOINT && i < ARRAY_SIZE(helpers); i++) {
		const struct btf_type *helper;
		uint32_t id;

		snprintf(name, sizeof(name), "%s%s", helpers[i], symbol->name);
		id = symbols_find_first(btf, SYMBOL_FUNCTION, name);
		helper = reader_type(btf, reader_type(btf, id)->type);
		if (btf_is_func_proto(helper) && btf_vlen(helper) == btf_vlen(own))
			return helper;
	}
	return own;
}

/* fbt rests on BPF trampolines, which the kernel makes only for plain prototypes. */
static const char *why_no_fbt(const struct btf_reader *btf, const struct btf_type *prototype)
{
	if (btf_is_composite(reader_type(btf, reader_resolve(btf, prototype->type))))
		return "it returns a struct";
	for (uint32_t i = 0; i < btf_vlen(prototype); i++) {
		if (!btf_params(prototype)[i].type)
			return "it is variadic";
		if (reader_size(btf, btf_params(prototype)[i].type) > LARGEST_FOR_FBT)
			return "it takes a struct of over 16 bytes";
	}
	return btf_vlen(prototype) > MOST_FOR_FBT ? "it has over 12 parameters" : NULL;
}

int arguments_of(const struct symbol *symbol, struct arguments *out)
{
	const struct btf_reader *btf = symbol->btf;
	const struct btf_type *prototype = reader_type(btf, symbol_type(symbol));
	const struct btf_type *named = prototype_with_names(symbol);
	/* A tracepoint's first parameter is the probe's own data. */
	const uint32_t first = symbol->kind == SYMBOL_TRACEPOINT;
	bool in_order = true;
	int ret = 0;

	if (symbol_is_untyped(symbol))
		out->why_no_fbt = "the BTF lacks it";
	if (!btf_is_func_proto(prototype))
		return 0;
	if (symbol->kind == SYMBOL_FUNCTION)
		out->why_no_fbt = why_no_fbt(btf, prototype);
	if (prototype->type)
		ret = describe(symbol, prototype->type, 1, &in_order, &out->result);
	/* A result of over two registers is written through a hidden first argument. */
	in_order = reader_size(btf, prototype->type) <= 2 * (int64_t)btf->pointer_size;
	for (uint32_t i = first; !ret && i < btf_vlen(prototype); i++) {
		const uint32_t type = btf_params(prototype)[i].type;
		const char *name = reader_string(btf, btf_params(named)[i].name_off);

		if (!type) {
			out->is_variadic = true;
			continue;
		}
		ret = vector_push(&out->list, (struct argument){ .name = name });
		if (!ret)
			ret = describe(symbol, type, i - first, &in_order, vector_last(&out->list));
	}
	return ret;
}

static void argument_free(struct argument *argument)
{
	free(argument->type);
	free(argument->cast);
	free(argument->variable);
	free(argument->in_d);
}

void arguments_free(struct arguments *arguments)
{
	for_each(argument, &arguments->list)
		argument_free(argument);
	vector_free(&arguments->list);
	argument_free(&arguments->result);
}
