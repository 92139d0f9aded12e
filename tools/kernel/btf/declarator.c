// SPDX-License-Identifier: MIT
#include "tools/kernel/btf/declarator.h"

#include <inttypes.h>

#include "tools/cli/strbuf.h"
#include "tools/kernel/btf/symbol.h"

/* Prototypes among the parameters of prototypes. */
#define MAX_DEPTH 64
#define MAX_TEXT (4 * MIB)

/* A declarator grows outwards from its name, so the left side is kept backwards. */
struct speller {
	const struct btf_reader *btf;
	struct strbuf left, right;
	unsigned int qualifiers; /* that wait for their type */
	unsigned int depth;
	unsigned int spelling; /* what is still to come */
	bool is_endless;
};

static struct declarator finish(struct speller *s, uint32_t id);

const char *spell_qualifiers(unsigned int qualifiers)
{
	static const char *const texts[] = {
		"",	     "const ",		"volatile ",	      "const volatile ",
		"restrict ", "const restrict ", "volatile restrict ", "const volatile restrict "
	};

	return texts[qualifiers];
}

const char *spell_keyword(const struct btf_type *t)
{
	return symbol_keyword(symbol_kind_of(t));
}

const char *spell_integer(int64_t size, bool is_signed)
{
	if (size == 1)
		return is_signed ? "signed char" : "unsigned char";
	if (size == 2)
		return is_signed ? "short" : "unsigned short";
	if (size <= 4)
		return is_signed ? "int" : "unsigned int";
	return is_signed ? "long long" : "unsigned long long";
}

char *spell_value(char out[VALUE_TEXT_SIZE], const struct enumerator *enumerator)
{
	snprintf(out, VALUE_TEXT_SIZE, "%s%" PRIu64, enumerator->is_negative ? "-" : "",
		 enumerator->is_negative ? -enumerator->value : enumerator->value);
	return out;
}

static void append(struct speller *s, const char *text)
{
	s->is_endless |= !text || strbuf_length(&s->right) > MAX_TEXT;
	if (!s->is_endless)
		strbuf_add(&s->right, text);
}

static void prepend(struct speller *s, const char *text)
{
	for (size_t i = strlen(text); i; i--)
		strbuf_add_char(&s->left, text[i - 1]);
}

static void add_pointer(struct speller *s)
{
	prepend(s, spell_qualifiers(s->qualifiers));
	prepend(s, "*");
	s->qualifiers = 0;
}

/* Brackets bind tighter than a star, so a pointer to an array or a function needs parentheses. */
static void bind_pointer(struct speller *s)
{
	const char *left = strbuf_text(&s->left);

	if (*left && left[strbuf_length(&s->left) - 1] == '*') {
		prepend(s, "(");
		append(s, ")");
	}
}

static void add_array(struct speller *s, uint32_t count)
{
	char length[16] = "[]";

	if (count || (s->spelling & (SPELL_FOR_COMPILER | SPELL_FLEXIBLE)) == SPELL_FOR_COMPILER)
		snprintf(length, sizeof(length), "[%u]", count);
	s->spelling &= ~SPELL_FLEXIBLE;
	bind_pointer(s);
	append(s, length);
}

static char *join(const struct declarator *d, const char *keyword, const char *base)
{
	if (!d->text)
		return NULL;
	return xasprintf("%s%s%s%s%s", spell_qualifiers(d->qualifiers), keyword, base,
			 *d->text ? " " : "", d->text);
}

static char *spell(struct speller *s, uint32_t id, const char *name)
{
	auto_free struct declarator d = { 0 };
	const struct btf_type *base;

	append(s, name);
	d = finish(s, id);
	base = reader_type(s->btf, d.base);
	if (!(s->spelling & SPELL_FOR_COMPILER) || base->name_off || !*spell_keyword(base))
		return declarator_spell(s->btf, &d);
	if (btf_is_any_enum(base))
		return declarator_spell_as_integer(s->btf, &d);
	return join(&d, spell_keyword(base), "{ /* ... */ }");
}

static void add_function(struct speller *s, const struct btf_type *t)
{
	const bool has_names = s->spelling & SPELL_PARAMETER_NAMES;
	const uint32_t first = s->spelling & SPELL_TRACEPOINT ? 1 : 0;

	s->is_endless |= s->depth == MAX_DEPTH;
	s->spelling &= SPELL_FOR_COMPILER;
	bind_pointer(s);
	append(s, btf_vlen(t) > first ? "(" : "(void");
	for (uint32_t i = first; !s->is_endless && i < btf_vlen(t); i++) {
		const struct btf_param *parameter = &btf_params(t)[i];
		const char *name = has_names ? reader_string(s->btf, parameter->name_off) : "";
		struct speller inner = { .btf = s->btf,
					 .depth = s->depth + 1,
					 .spelling = s->spelling };
		const bool is_ellipsis = !parameter->type && i + 1 == btf_vlen(t);
		auto_free char *text =
			is_ellipsis ? xstrdup("...") : spell(&inner, parameter->type, name);

		append(s, i > first ? ", " : "");
		append(s, text);
	}
	append(s, ")");
}

/* Adds one qualifier, pointer, array or prototype, and moves @id past it. False at the base. */
static bool add_derivation(struct speller *s, uint32_t *id)
{
	const struct btf_type *t = reader_type(s->btf, *id);

	switch (info_kind(t->info)) {
	case BTF_KIND_CONST:
		s->qualifiers |= QUALIFIER_CONST;
		break;
	case BTF_KIND_VOLATILE:
		s->qualifiers |= QUALIFIER_VOLATILE;
		break;
	case BTF_KIND_RESTRICT:
		s->qualifiers |= QUALIFIER_RESTRICT;
		break;
	case BTF_KIND_TYPE_TAG:
		break;
	case BTF_KIND_PTR:
		add_pointer(s);
		break;
	case BTF_KIND_ARRAY:
		add_array(s, btf_array(t)->nelems);
		*id = btf_array(t)->type;
		return true;
	case BTF_KIND_FUNC_PROTO:
		add_function(s, t);
		break;
	default:
		return false;
	}
	*id = t->type;
	return true;
}

static struct declarator finish(struct speller *s, uint32_t id)
{
	struct strbuf text = { 0 };

	for (uint32_t steps = 0; !s->is_endless && add_derivation(s, &id); steps++)
		s->is_endless |= steps > s->btf->end_id;
	for (size_t i = strbuf_length(&s->left); i; i--)
		strbuf_add_char(&text, strbuf_text(&s->left)[i - 1]);
	strbuf_add(&text, strbuf_text(&s->right));
	strbuf_free(&s->left);
	strbuf_free(&s->right);
	if (s->is_endless)
		strbuf_free(&text);
	return (struct declarator){ (char *)text.bytes.data, id, s->qualifiers };
}

struct declarator declarator_make(const struct btf_reader *btf, uint32_t id, const char *name,
				  unsigned int spelling)
{
	struct speller s = { .btf = btf, .spelling = spelling };

	append(&s, name);
	return finish(&s, id);
}

char *declarator_spell(const struct btf_reader *btf, const struct declarator *d)
{
	const char *base = d->base ? reader_name(btf, d->base) : "void";

	return join(d, spell_keyword(reader_type(btf, d->base)), *base ? base : "{...}");
}

char *declarator_spell_as_integer(const struct btf_reader *btf, const struct declarator *d)
{
	const struct btf_type *base = reader_type(btf, d->base);

	return join(d, "", spell_integer(base->size, btf_kflag(base)));
}

char *spell_declaration(const struct btf_reader *btf, uint32_t id, const char *name,
			unsigned int spelling)
{
	return spell(&(struct speller){ .btf = btf, .spelling = spelling }, id, name);
}

char *spell_derived(const struct btf_reader *btf, uint32_t id, const struct type_name *name)
{
	struct speller s = { .btf = btf };
	char *text;

	for (unsigned int i = 0; i < name->dimensions; i++)
		add_array(&s, name->lengths[i]);
	for (unsigned int i = name->pointers; i; i--) {
		s.qualifiers = name->qualifiers[i];
		add_pointer(&s);
	}
	s.qualifiers = name->qualifiers[0];
	text = spell(&s, id, "");
	if (text && text[strlen(text) - 1] == ' ')
		text[strlen(text) - 1] = '\0';
	return text;
}
