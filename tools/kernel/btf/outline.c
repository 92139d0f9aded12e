// SPDX-License-Identifier: MIT
#include "tools/kernel/btf/outline.h"

#include <stdio.h>

#include "cache/lookup/type_name.h"
#include "cache/source/hash.h"
#include "tools/kernel/btf/walk.h"

#define MAX_DEPTH 64 /* of prototypes among the parameters of prototypes */
#define MAX_STEPS 1000000

struct outliner {
	struct walk walk;
	unsigned int ignored;
	unsigned int depth, steps;
};

static uint64_t mix(uint64_t so_far, uint64_t number)
{
	return hash_mix(so_far, &number, sizeof(number));
}

static uint64_t mix_text(uint64_t so_far, const char *text)
{
	return hash_mix(so_far, text, strlen(text));
}

static void count_step(struct outliner *o)
{
	if (++o->steps > MAX_STEPS)
		o->walk.status = -ERR_LIMIT;
}

static uint64_t add_body(struct outliner *o, const struct row *outer, struct outline *out);
static uint64_t shape_of(struct outliner *o, uint32_t id, bool is_parameter);

/* A parameter has no path, so the body of its type counts towards the prototype. */
static uint64_t shape_of_parameter(struct outliner *o, uint32_t id)
{
	const struct row row = walk_start(&o->walk, (struct member){ .name = "", .type = id });

	return mix(shape_of(o, id, true), add_body(o, &row, NULL));
}

static uint64_t shape_of_parameters(struct outliner *o, const struct btf_type *t)
{
	uint64_t shape = btf_vlen(t);

	if (++o->depth > MAX_DEPTH)
		o->walk.status = -ERR_LIMIT;
	for (uint32_t i = 0; !o->walk.status && i < btf_vlen(t); i++)
		shape = mix(shape, shape_of_parameter(o, btf_params(t)[i].type));
	o->depth--;
	return shape;
}

/*
 * Plain char is signed in one build and unsigned in another. That counts where a script gets the
 * value, and not for every string.
 */
static uint64_t shape_of_base(const struct btf_reader *btf, uint32_t id, bool is_value)
{
	const struct btf_type *t = reader_type(btf, id);
	const char *name = reader_name(btf, id);
	const enum symbol_kind kind = symbol_kind_of(t);
	const bool is_signed = btf_is_int(t) && btf_int_encoding(t) & BTF_INT_SIGNED;

	if (kind == SYMBOL_BASE)
		name = type_name_usual_spelling(name) ?: name;
	return mix_text(2 * kind + (is_value && is_signed), name);
}

/* Compilers order qualifiers as they like, and put an array's on it or on its elements. */
static uint64_t shape_of(struct outliner *o, uint32_t id, bool is_parameter)
{
	const struct btf_reader *btf = o->walk.btf;
	uint64_t shape = 0, qualifiers = 0, elements = 1;
	bool is_value = true, is_array = false;

	for (; !o->walk.status; count_step(o)) {
		const struct btf_type *t = reader_type(btf, id);

		if (btf_is_mod(t)) {
			/* Those of a parameter itself are no part of the function's type. */
			if (!btf_is_type_tag(t) && !(is_parameter && is_value))
				qualifiers |= 1u << btf_kind(t);
			id = t->type;
			continue;
		}
		if (btf_is_array(t)) {
			elements *= btf_array(t)->nelems;
			if (!(o->ignored & IGNORE_DIMENSIONS) && is_array)
				shape = mix(shape, btf_array(t)->nelems);
			is_array = true;
			is_value = false;
			id = btf_array(t)->type;
			continue;
		}
		if (is_array)
			shape = mix(mix(shape, BTF_KIND_ARRAY), elements);
		if (btf_is_func_proto(t))
			shape = mix(shape, shape_of_parameters(o, t));
		else if (btf_is_ptr(t))
			shape = mix(mix(shape, BTF_KIND_PTR), qualifiers);
		else
			return mix(mix(shape, qualifiers), shape_of_base(btf, id, is_value));
		is_value = is_parameter = btf_is_func_proto(t);
		is_array = false;
		qualifiers = 0;
		elements = 1;
		id = t->type;
	}
	return 0;
}

/* Returns what the field adds to a fingerprint. Only if there is an @out is it kept. */
static uint64_t add_field(const char *name, struct field field, struct outline *out)
{
	if (out) {
		field.name = xstrdup(name);
		xpush(&out->fields, field);
	}
	return mix(mix(mix_text(field.shape, name), field.member.offset), field.size);
}

bool enumerator_fits_ctf(const struct enumerator *enumerator, const struct btf_type *its_enum)
{
	if (its_enum->size <= sizeof(int32_t))
		return true;
	return enumerator->is_negative ? (int64_t)enumerator->value >= INT32_MIN :
					 enumerator->value <= INT32_MAX;
}

static uint64_t add_enumerator(struct outliner *o, const struct row *outer, uint32_t index,
			       struct outline *out)
{
	struct field field = { .enumerator = reader_enumerator(o->walk.btf, outer->body, index) };
	const uint64_t value = field.enumerator.value;
	const bool fits_ctf = enumerator_fits_ctf(&field.enumerator, outer->body);
	char path[WALK_PATH_SIZE], name[WALK_PATH_SIZE + LIMIT_NAME_LENGTH];

	if (o->ignored & IGNORE_BEYOND_CTF && !fits_ctf)
		return 0;
	count_step(o);
	if (o->ignored & IGNORE_ENUM_SIGNS && fits_ctf)
		field.shape = mix(0, (uint32_t)value);
	else
		field.shape = mix(field.enumerator.is_negative, value);
	if (!*row_path(outer, path))
		return add_field(field.enumerator.name, field, out);
	snprintf(name, sizeof(name), "%s.%s", path, field.enumerator.name);
	return add_field(name, field, out);
}

static uint64_t add_member(struct outliner *o, const struct row *row, struct outline *out)
{
	struct field field = { .member = row->member,
			       .size = reader_size(o->walk.btf, row->member.type) };
	struct member *member = &field.member;
	char path[WALK_PATH_SIZE];

	/* Some compilers write a bit-field that fills its type as a plain member. */
	if (member->bits == 8 * field.size && member->offset % 8 == 0 &&
	    !(o->ignored & IGNORE_BEYOND_CTF)) {
		member->bits = 0;
		member->type = member->declared_type;
	}
	field.shape = mix(shape_of(o, member->type, false), member->bits);
	return add_field(row_path(row, path), field, out);
}

/* The parts are summed, since their order alone is no difference. */
static uint64_t add_body(struct outliner *o, const struct row *outer, struct outline *out)
{
	const bool is_enum = outer->body && btf_is_any_enum(outer->body);
	uint64_t sum = 0;

	for (uint32_t i = 0; is_enum && !o->walk.status && i < btf_vlen(outer->body); i++)
		sum += add_enumerator(o, outer, i, out);
	for_each_row(row, outer) {
		if (*row.member.name)
			sum += add_member(o, &row, out);
		sum += add_body(o, &row, out);
	}
	return sum;
}

static int make(const struct symbol *symbol, unsigned int ignored, bool keeps_fields,
		struct outline *out)
{
	struct outliner o = { .walk.btf = symbol->btf, .ignored = ignored };
	const struct row row = walk_start_symbol(&o.walk, symbol);
	struct outline *keeper = keeps_fields ? out : NULL;
	uint64_t body;

	*out = (struct outline){ .symbol = *symbol, .size = -1 };
	if (symbol->kind == SYMBOL_ENUMERATOR) {
		body = add_enumerator(&o, &row, symbol->index, keeper);
	} else {
		out->size = reader_size(symbol->btf, row.member.type);
		out->shape = shape_of(&o, row.member.type, false);
		body = add_body(&o, &row, keeper);
	}
	out->fingerprint = mix(mix(out->shape, out->size), body + symbol->path_hash);
	return o.walk.status;
}

/* A field starts with its name. */
static int compare_names(const void *left, const void *right)
{
	return strcmp(**(const char *const *const *)left, **(const char *const *const *)right);
}

int outline_make(const struct symbol *symbol, unsigned int ignored, struct outline *out)
{
	int ret = make(symbol, ignored, true, out);

	for_each(field, &out->fields)
		xpush(&out->by_name, field);
	vector_sort(&out->by_name, compare_names);
	return ret;
}

int outline_value(const struct btf_reader *btf, struct member member, unsigned int ignored,
		  struct field *out)
{
	struct outliner o = { .walk.btf = btf, .ignored = ignored };

	member.type = reader_resolve(btf, member.type);
	*out = (struct field){ .shape = mix(shape_of(&o, member.type, false), member.bits),
			       .member = member,
			       .size = reader_size(btf, member.type) };
	return o.walk.status;
}

const struct field *outline_find_field(const struct outline *outline, const char *name)
{
	const char *const *key = &name;
	const struct field *const *found = vector_search(&outline->by_name, &key, compare_names);

	return found ? *found : NULL;
}

int outline_fingerprint(const struct symbol *symbol, unsigned int ignored, uint64_t *out)
{
	struct outline outline;
	int ret = make(symbol, ignored, false, &outline);

	*out = outline.fingerprint;
	return ret;
}

void outline_free(struct outline *outline)
{
	for_each(field, &outline->fields)
		free(field->name);
	vector_free(&outline->fields);
	vector_free(&outline->by_name);
}

static bool has_array_of_arrays(const struct btf_reader *btf)
{
	for (uint32_t id = btf->first_id; id < btf->end_id; id++) {
		const struct btf_type *t = reader_type(btf, id);

		if (btf_is_array(t) && btf_is_array(reader_type(btf, btf_array(t)->type)))
			return true;
	}
	return false;
}

unsigned int outline_must_ignore(const struct btf_reader *btf)
{
	unsigned int ignored = 0;

	if (!btf->has_signed_enums)
		ignored |= IGNORE_ENUM_SIGNS;
	if (!has_array_of_arrays(btf))
		ignored |= IGNORE_DIMENSIONS;
	if (btf->is_from_entry)
		ignored |= IGNORE_BEYOND_CTF;
	return ignored;
}
