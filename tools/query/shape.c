// SPDX-License-Identifier: MIT
#include "tools/query/shape.h"

#include "cache/base/text.h"
#include "cache/source/hash.h"
#include "tools/kernel/btf/declarator.h"

/* Of pointers, arrays and wrapping structs. Only a type that contains itself has more. */
#define MOST_LEVELS 32

static void add(struct shape *shape, char letter, uint64_t number)
{
	shape->form = hash_mix(shape->form + letter, &number, sizeof(number));
}

/* Of the first word of @text; or 0 if there is none. */
static uint64_t hash_of_word(const char *text)
{
	return *text ? hash_mix(0, text, strcspn(text, " *[")) : 0;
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
	add(out, '[', count);
	return id;
}

static void add_core(const struct btf_reader *btf, uint32_t id, struct shape *out)
{
	const struct btf_type *t = reader_type(btf, reader_resolve(btf, id));

	if (!out->form && btf_is_int(t))
		out->sign = btf_int_encoding(t) & BTF_INT_SIGNED ? SIGN_SIGNED : SIGN_UNSIGNED;
	if (!out->form && btf_is_any_enum(t))
		out->enum_tag = hash_of_word(reader_string(btf, t->name_off));
	out->is_word = out->sign == SIGN_UNSIGNED && t->size == btf->pointer_size;
	out->ends_in_struct = btf_is_composite(t) || btf_is_fwd(t);
	out->ends_in_void = btf_is_void(t);
	if (out->ends_in_struct)
		add(out, 's', hash_of_word(name_of(btf, id)));
	else if (btf_is_func_proto(t))
		add(out, '(', 0);
	else
		add(out, btf_is_float(t) ? 'f' : 'i', t->size);
}

struct shape shape_of_type(const struct btf_reader *btf, uint32_t id)
{
	struct shape out = { 0 };

	for (unsigned int level = 0, steps = 0; level < MOST_LEVELS; level++) {
		const struct btf_type *t = reader_type(btf, reader_resolve(btf, id));

		if (btf_is_ptr(t)) {
			add(&out, '*', 0);
			out.pointers += out.pointers == steps++;
			id = t->type;
		} else if (btf_is_array(t)) {
			id = add_array(btf, id, &out);
			steps++;
		} else if (!steps && btf_is_composite(t) && btf_vlen(t) == 1 &&
			   t->size <= btf->pointer_size) {
			id = reader_member(btf, t, 0).type;
		} else {
			break;
		}
	}
	add_core(btf, id, &out);
	return out;
}

/* DTrace gives a script the address of an array, so its length changes no value. */
struct shape shape_of_field(const struct event_field *field)
{
	const char *type = field->declaration;
	const char *tag = strstr(type, "struct "), *enum_tag = strstr(type, "enum ");
	struct shape out = { 0 };

	if (field->is_location) {
		add(&out, 'l', hash_of_word(type));
	} else if (field->is_array) {
		add(&out, '[', 0);
	} else if (strchr(type, '*')) {
		out = (struct shape){ .pointers = 1, .ends_in_void = !tag, .ends_in_struct = tag };
		add(&out, '*', tag ? hash_of_word(tag + strlen("struct ")) : 0);
	} else {
		add(&out, 'i', field->size);
		if (enum_tag)
			out.enum_tag = hash_of_word(enum_tag + strlen("enum "));
		else if (!starts_with(type, "char "))
			out.sign = field->is_signed ? SIGN_SIGNED : SIGN_UNSIGNED;
		out.is_word = out.sign == SIGN_UNSIGNED && field->size == sizeof(uint64_t);
	}
	return out;
}

static bool is_void_pointer(struct shape shape)
{
	return shape.pointers == 1 && shape.ends_in_void;
}

static bool may_stand_for(struct shape untyped, struct shape other)
{
	return is_void_pointer(untyped) && (other.pointers == 1 || other.is_word);
}

bool shapes_differ(struct shape a, struct shape b, bool have_one_name)
{
	if (a.form != b.form)
		return !have_one_name || (!may_stand_for(a, b) && !may_stand_for(b, a));
	return (a.sign && b.sign && a.sign != b.sign) ||
	       (a.enum_tag && b.enum_tag && a.enum_tag != b.enum_tag);
}

bool members_differ(const struct btf_reader *old_btf, struct member old,
		    const struct btf_reader *new_btf, struct member new)
{
	return old.bits != new.bits || shapes_differ(shape_of_type(old_btf, old.type),
						     shape_of_type(new_btf, new.type), true);
}

bool shape_is_plain_char(const struct btf_reader *btf, uint32_t id)
{
	return strcmp(reader_name(btf, reader_resolve(btf, id)), "char") == 0;
}

char *shape_spell_bare(const struct btf_reader *btf, uint32_t id)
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
	if (btf_is_composite(t) && !t->name_off && *name_of(btf, id))
		text = xstrdup(name_of(btf, id));
	else
		text = spell_declaration(btf, reader_resolve(btf, id), "", 0);
	return xasprintf("%s%s%s", sign, text ? text : "...", star);
}
