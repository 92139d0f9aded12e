// SPDX-License-Identifier: MIT
#include "tools/query/print/casts.h"

#include <fnmatch.h>

#include "cache/base/reserved.h"
#include "tools/kernel/btf/declarator.h"

/* A kernel's type with one of these names needs its module's name in front. */
#define WORDS_OF_D                                                                                \
	"@(counter|import|offsetof|probe|provider|self|string|stringof|this|translator|userland|" \
	"xlate)"

/* D takes no qualifier before the name of a module. */
static char *spell_scoped(const struct btf_reader *btf, const struct declarator *d,
			  const char *module)
{
	char *type = xasprintf("%s%s`%s %s%s", spell_keyword(reader_type(btf, d->base)), module,
			       reader_name(btf, d->base), spell_qualifiers(d->qualifiers), d->text);

	if (type[strlen(type) - 1] == ' ')
		type[strlen(type) - 1] = '\0';
	return type;
}

/* Gives @plain if D cannot spell @d. */
static char *spell_for_d(const struct symbol *owner, const struct declarator *d, const char *plain)
{
	const struct btf_reader *btf = owner->btf;
	const struct btf_type *base = reader_type(btf, d->base);
	const char *name = d->base ? reader_name(btf, d->base) : "void";

	/* D has no cast to a pointer to a function or an array, nor to a type without a name. */
	if (strpbrk(d->text, "([") || !(is_identifier(name) || type_name_usual_spelling(name)))
		return xstrdup(plain);
	if (btf->base && d->base >= btf->first_id && !btf_is_fwd(base) &&
	    symbol_kind_of(base) != SYMBOL_BASE)
		return spell_scoped(btf, d, owner->module);
	if (fnmatch(WORDS_OF_D, name, FNM_EXTMATCH) == 0)
		return spell_scoped(btf, d, VMLINUX_NAME);
	return declarator_spell(btf, d);
}

static char *cast_of_field(const struct symbol *owner, const struct argument *argument)
{
	const struct event_field *field = argument->field;
	char stars[TYPE_NAME_MAX_POINTERS + 2] = "";
	struct declarator d = { stars, .base = argument->type };
	const char *plain = "void *";

	if (argument->position == RESULT)
		return xstrdup(field->type);
	memset(stars, '*', argument->pointers + argument->is_address);
	if (*stars)
		d.qualifiers = argument->qualifiers;
	else if (!btf_is_ptr(reader_type(owner->btf, reader_resolve(owner->btf, d.base))))
		plain = spell_integer((int64_t)field->size, field->is_signed);
	return d.base || argument->is_void ? spell_for_d(owner, &d, plain) : xstrdup(plain);
}

char *cast_of(const struct probe *probe, const struct argument *argument)
{
	const struct btf_reader *btf = argument->btf;
	const struct btf_type *bare = reader_type(btf, reader_resolve(btf, argument->held.type));
	const bool is_signed =
		btf_is_int(bare) ? btf_int_encoding(bare) & BTF_INT_SIGNED : btf_kflag(bare);
	const char *plain = btf_is_ptr(bare) ? "void *" : spell_integer(bare->size, is_signed);
	auto_free struct declarator d = { 0 };

	if (argument->field)
		return cast_of_field(&probe->symbol, argument);
	if (!argument->held.type)
		return xstrdup(spell_integer(reader_size(btf, argument->type), false));
	if (argument->warning)
		return xstrdup(plain);
	d = declarator_make(btf, argument->held.type, "", 0);
	return d.text ? spell_for_d(&probe->symbol, &d, plain) : NULL;
}
