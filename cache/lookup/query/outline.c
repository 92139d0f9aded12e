// SPDX-License-Identifier: MIT
#include "cache/lookup/query/outline.h"

#include <inttypes.h>
#include <stdio.h>

#include "cache/lookup/query/declarator.h"

#define MAX_DEPTH 100
#define MAX_VISITS 200000

struct walk {
	const struct btf_reader *btf;
	struct outline *out;
	unsigned int depth, visits;
};

static int add_body(struct walk *w, uint32_t id, const char *prefix, uint64_t offset);

static int add_field(struct walk *w, struct field field)
{
	if (field.name && vector_push(&w->out->fields, field) == 0)
		return 0;
	free(field.name);
	free(field.type);
	return -ENOMEM;
}

static char *join(const char *prefix, const char *name)
{
	char *path;

	return asprintf(&path, "%s%s%s", prefix, *prefix ? "." : "", name) < 0 ? NULL : path;
}

/* The struct, union or enum that @id is, or is an array of, if that has no name to be known by. */
static uint32_t nameless_body(const struct btf_reader *btf, uint32_t id)
{
	for (uint32_t steps = 0; steps < btf->end_id; steps++) {
		const struct btf_type *t = reader_type(btf, id);

		if (!btf_is_mod(t) && !btf_is_array(t))
			return !t->name_off && (btf_is_composite(t) || btf_is_any_enum(t)) ? id : 0;
		id = btf_is_array(t) ? btf_array(t)->type : t->type;
	}
	return 0;
}

static int add_member(struct walk *w, struct member member, const char *prefix, uint64_t offset)
{
	struct field field = { .offset = offset + member.offset,
			       .bits = member.bits,
			       .size = reader_size(w->btf, member.type) };
	uint32_t body = *member.name ? nameless_body(w->btf, member.type) :
				       reader_resolve(w->btf, member.type);
	int ret;

	if (*member.name) {
		ret = spell_declaration(w->btf, member.type, "", &field.type);
		if (ret)
			return ret;
		prefix = field.name = join(prefix, member.name);
		ret = add_field(w, field);
		if (ret)
			return ret;
	}
	return btf_is_composite(reader_type(w->btf, body)) ?
		       add_body(w, body, prefix, field.offset) :
		       0;
}

static int add_enumerator(struct walk *w, const struct btf_type *t, uint32_t index)
{
	struct enumerator enumerator = reader_enumerator(w->btf, t, index);

	return add_field(w, (struct field){ .name = strdup(enumerator.name),
					    .size = t->size,
					    .enumerator = enumerator });
}

static int add_body(struct walk *w, uint32_t id, const char *prefix, uint64_t offset)
{
	const struct btf_type *t = reader_type(w->btf, id);
	int ret = ++w->depth > MAX_DEPTH ? -ERR_LIMIT : 0;

	for (uint32_t i = 0; !ret && i < btf_vlen(t); i++) {
		if (++w->visits > MAX_VISITS)
			ret = -ERR_LIMIT;
		else if (btf_is_composite(t))
			ret = add_member(w, reader_member(w->btf, t, i), prefix, offset);
		else
			ret = add_enumerator(w, t, i);
	}
	w->depth--;
	return ret;
}

int outline_make(const struct symbol *symbol, struct outline *out)
{
	const struct btf_type *t = reader_type(symbol->btf, symbol->id);
	struct walk w = { .btf = symbol->btf, .out = out };
	uint32_t body;

	switch (symbol->kind) {
	case SYMBOL_ENUMERATOR:
		out->size = t->size;
		return add_enumerator(&w, t, symbol->index);
	case SYMBOL_TYPEDEF:
	case SYMBOL_VARIABLE:
	case SYMBOL_FUNCTION:
		out->size = reader_size(symbol->btf, t->type);
		body = nameless_body(symbol->btf, t->type);
		return spell_declaration(symbol->btf, t->type, "", &out->type) ?:
			       body ? add_body(&w, body, "", 0) :
				      0;
	default:
		out->size = reader_size(symbol->btf, symbol->id);
		return btf_is_composite(t) || btf_is_any_enum(t) ? add_body(&w, symbol->id, "", 0) :
								   0;
	}
}

void outline_free(struct outline *outline)
{
	for_each(field, &outline->fields) {
		free(field->name);
		free(field->type);
	}
	vector_free(&outline->fields);
	free(take_ptr(outline->type));
}

static int append_text(struct blob *bytes, const char *text)
{
	return blob_append(bytes, text ?: "", strlen(text ?: "") + 1);
}

int outline_fingerprint(const struct symbol *symbol, struct hash *out)
{
	cleanup(outline_free) struct outline outline = { 0 };
	auto_blob struct blob bytes = { 0 };
	int ret = outline_make(symbol, &outline);

	ret = ret ?: blob_append(&bytes, &outline.size, sizeof(outline.size));
	ret = ret ?: append_text(&bytes, outline.type);
	for_each(field, &outline.fields) {
		const uint64_t numbers[] = { field->offset, field->bits, field->size,
					     (uint32_t)field->enumerator.value };

		if (!field->type && !enumerator_fits_ctf(&field->enumerator, field->size))
			continue;
		ret = ret ?: blob_append(&bytes, numbers, sizeof(numbers));
		ret = ret ?: append_text(&bytes, field->name);
		ret = ret ?: append_text(&bytes, field->type);
	}
	if (!ret)
		*out = hash_bytes(bytes.data, bytes.size);
	return ret;
}

bool enumerator_fits_ctf(const struct enumerator *enumerator, int64_t enum_size)
{
	if (enum_size <= 4)
		return true;
	return enumerator->is_negative ? (int64_t)enumerator->value >= INT32_MIN :
					 enumerator->value <= INT32_MAX;
}

char *enumerator_format(char out[VALUE_TEXT_SIZE], const struct enumerator *enumerator)
{
	snprintf(out, VALUE_TEXT_SIZE, "%s%" PRIu64, enumerator->is_negative ? "-" : "",
		 enumerator->is_negative ? -enumerator->value : enumerator->value);
	return out;
}

int outline_explain(int code, const char *name, struct error *err)
{
	if (!code)
		return 0;
	return code == -ENOMEM ? fail_memory(err, name) :
				 fail(err, ERR_LIMIT, "%s: too large to print", name);
}
