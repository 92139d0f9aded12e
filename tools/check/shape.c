// SPDX-License-Identifier: MIT
#include "tools/check/shape.h"

#include <inttypes.h>

#include "cache/base/text.h"
#include "tools/kernel/btf/declarator.h"

/* Of pointers, arrays and wrapping structs. Only a type that contains itself has more. */
#define MOST_LEVELS 32

static void clear(struct shape *shape)
{
	strbuf_clear(&shape->form);
	strbuf_clear(&shape->enum_tag);
	shape->sign = SIGN_UNKNOWN;
}

static int status_of(const struct shape *shape)
{
	return shape->form.failed || shape->enum_tag.failed ? -ENOMEM : 0;
}

void shape_free(struct shape *shape)
{
	strbuf_free(&shape->form);
	strbuf_free(&shape->enum_tag);
}

/* One without a tag goes by the typedef that is nearest to it. */
static const char *name_of(const struct btf_reader *btf, uint32_t id)
{
	const char *name = "";

	for (int level = 0; level < MOST_LEVELS; level++) {
		const struct btf_type *t = reader_type(btf, id);

		if (*reader_name(btf, id) && !btf_is_type_tag(t))
			name = reader_name(btf, id);
		if (!btf_is_typedef(t) && !btf_is_mod(t))
			break;
		id = t->type;
	}
	return name;
}

/* Compilers record a[2][3] in different ways, so only the number of elements counts. */
static uint32_t add_array(const struct btf_reader *btf, uint32_t id, struct shape *out)
{
	const struct btf_type *t = reader_type(btf, reader_resolve(btf, id));
	uint64_t count = 1;

	for (int level = 0; level < MOST_LEVELS && btf_is_array(t); level++) {
		count *= btf_array(t)->nelems;
		id = btf_array(t)->type;
		t = reader_type(btf, reader_resolve(btf, id));
	}
	strbuf_printf(&out->form, "[%" PRIu64 "]", count);
	return id;
}

static void add_core(const struct btf_reader *btf, uint32_t id, struct shape *out)
{
	const struct btf_type *t = reader_type(btf, reader_resolve(btf, id));
	const bool is_value = !strbuf_length(&out->form);

	if (btf_is_int(t) || btf_is_any_enum(t))
		strbuf_printf(&out->form, "i%" PRIu32, t->size);
	else if (btf_is_composite(t) || btf_is_fwd(t))
		strbuf_printf(&out->form, "struct %s", name_of(btf, id));
	else if (btf_is_float(t))
		strbuf_printf(&out->form, "f%" PRIu32, t->size);
	else
		strbuf_add(&out->form, btf_is_func_proto(t) ? "()" : "void");
	if (is_value && btf_is_int(t))
		out->sign = btf_int_encoding(t) & BTF_INT_SIGNED ? SIGN_SIGNED : SIGN_UNSIGNED;
	if (is_value && btf_is_any_enum(t))
		strbuf_printf(&out->enum_tag, "%s", reader_string(btf, t->name_off));
}

int shape_of_type(const struct btf_reader *btf, uint32_t id, struct shape *out)
{
	clear(out);
	for (int level = 0; level < MOST_LEVELS; level++) {
		const struct btf_type *t = reader_type(btf, reader_resolve(btf, id));

		if (btf_is_ptr(t)) {
			strbuf_printf(&out->form, "*");
			id = t->type;
		} else if (btf_is_array(t)) {
			id = add_array(btf, id, out);
		} else if (!strbuf_length(&out->form) && btf_is_composite(t) && btf_vlen(t) == 1 &&
			   t->size <= btf->pointer_size) {
			id = reader_member(btf, t, 0).type;
		} else {
			break;
		}
	}
	add_core(btf, id, out);
	return status_of(out);
}

const char *shape_size_text(const struct shape *shape)
{
	const char *form = strbuf_text(&shape->form);

	return *form ? form + 1 : form;
}

bool shape_is_plain_char(const struct btf_reader *btf, uint32_t id)
{
	return strcmp(reader_name(btf, reader_resolve(btf, id)), "char") == 0;
}

void shape_spell_bare(const struct btf_reader *btf, uint32_t id, struct strbuf *out)
{
	const struct btf_type *t = reader_type(btf, reader_resolve(btf, id));
	const char *sign = "", *star = "";
	auto_free char *text = NULL;

	if (btf_is_ptr(t) && !btf_is_func_proto(reader_type(btf, reader_resolve(btf, t->type)))) {
		id = t->type;
		t = reader_type(btf, reader_resolve(btf, id));
		star = " *";
	} else if (shape_is_plain_char(btf, id)) {
		sign = btf_int_encoding(t) & BTF_INT_SIGNED ? "signed " : "unsigned ";
	}
	if (!btf_is_composite(t) || t->name_off)
		id = reader_resolve(btf, id);
	if (spell_declaration(btf, id, "", 0, &text))
		out->failed = true;
	else
		strbuf_printf(out, "%s%s%s", sign, text, star);
}

static int length_of_word(const char *text)
{
	return (int)strcspn(text, " *[");
}

/* DTrace gives a script the address of an array, so its length changes no value. */
int shape_of_field(const char *type, uint64_t size, bool is_signed, struct shape *out)
{
	const char *tag = strstr(type, "struct "), *enum_tag = strstr(type, "enum ");

	clear(out);
	if (starts_with(type, "__data_loc") || starts_with(type, "__rel_loc")) {
		strbuf_printf(&out->form, "%.*s", length_of_word(type), type);
	} else if (strchr(type, '[')) {
		strbuf_printf(&out->form, "[]");
	} else if (strchr(type, '*') && tag) {
		tag += strlen("struct ");
		strbuf_printf(&out->form, "*struct %.*s", length_of_word(tag), tag);
	} else if (strchr(type, '*')) {
		strbuf_printf(&out->form, "*void");
	} else if (enum_tag) {
		enum_tag += strlen("enum ");
		strbuf_printf(&out->form, "i%" PRIu64, size);
		strbuf_printf(&out->enum_tag, "%.*s", length_of_word(enum_tag), enum_tag);
	} else {
		strbuf_printf(&out->form, "i%" PRIu64, size);
		if (!starts_with(type, "char "))
			out->sign = is_signed ? SIGN_SIGNED : SIGN_UNSIGNED;
	}
	return status_of(out);
}

static bool may_stand_for(const struct shape *untyped, const struct shape *pointer)
{
	const char *form = strbuf_text(&untyped->form), *other = strbuf_text(&pointer->form);

	if (strcmp(form, "*void") == 0)
		return starts_with(other, "*") && !starts_with(other, "**");
	return strcmp(form, "i8") == 0 && untyped->sign == SIGN_UNSIGNED &&
	       strcmp(other, "*void") == 0;
}

bool shapes_differ(const struct shape *a, const struct shape *b, bool have_one_name)
{
	if (strcmp(strbuf_text(&a->form), strbuf_text(&b->form)) != 0)
		return !have_one_name || (!may_stand_for(a, b) && !may_stand_for(b, a));
	if (a->sign && b->sign && a->sign != b->sign)
		return true;
	return shape_is_tagged_enum(a) && shape_is_tagged_enum(b) &&
	       strcmp(strbuf_text(&a->enum_tag), strbuf_text(&b->enum_tag)) != 0;
}

bool shape_is_struct_pointer(const struct shape *shape)
{
	const char *form = strbuf_text(&shape->form);

	return *form == '*' && strstr(form, "struct ");
}
