// SPDX-License-Identifier: MIT
/* The part of event.h that says how D gets each field. */
#include <stdio.h>

#include "cache/base/bytes.h"
#include "cache/base/text.h"
#include "tools/query/event.h"

/* Returns 0 if neither the module nor vmlinux defines it. */
static uint32_t find_type(const struct btf_reader *own, const struct type_name *name)
{
	enum symbol_kind kind = name->integer ? SYMBOL_BASE : SYMBOL_TYPEDEF;
	const char *spelling;
	uint32_t id = 0;

	if (name->tag)
		kind = SYMBOL_STRUCT + (name->tag - TAG_STRUCT);
	for (const struct btf_reader *btf = own; !id && btf; btf = btf->base) {
		for (size_t i = 0; !id && (spelling = type_name_spelling(name, i)); i++)
			id = symbols_find_first(btf, kind, spelling);
	}
	return id;
}

static bool is_scalar_size(uint64_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

/* An argument holds a number or a pointer as it is, and the address of anything else. */
static int cast_field(const struct event *event, const struct event_field *field,
		      unsigned int index, bool *is_scalar, struct argument *out)
{
	const struct btf_reader *btf = event->owner.btf;
	char text[sizeof(field->type)], stars[TYPE_NAME_MAX_POINTERS + 2] = "";
	struct declarator d = { .text = stars };
	const struct btf_type *bare;
	struct type_name name;
	const char *plain = "void *";
	struct error unused;

	snprintf(text, sizeof(text), "%.*s", (int)strcspn(field->type, "["), field->type);
	if (type_name_parse(text, &name, &unused))
		name = (struct type_name){ .pointers = strchr(text, '*') != NULL };
	else
		d.base = find_type(btf, &name);
	bare = reader_type(btf, reader_resolve(btf, d.base));
	*is_scalar = !field->is_array && is_scalar_size(field->size) &&
		     (name.pointers || !(btf_is_composite(bare) || btf_is_array(bare)));
	memset(stars, '*', name.pointers + !*is_scalar);
	if (*stars)
		d.qualifiers = name.qualifiers[0];
	else if (!btf_is_ptr(bare))
		plain = spell_integer((int64_t)field->size, field->is_signed);
	if (!d.base && strcmp(name.name, "void") != 0)
		return argument_cast_to(plain, index, out);
	return argument_cast(&event->owner, &d, plain, index, out);
}

/*
 * DTrace 2.0.7 works out the offsets of an event's fields from their types. Where it has to take
 * those from the format file, it gives a location no room, and reads what follows from the wrong
 * place.
 */
struct drift {
	uint64_t end; /* of the last field that DTrace has found */
	enum {
		IN_STEP,
		BEHIND, /* by locations, for which alignment may yet make up */
		LOST
	} state;
};

static bool is_found(struct drift *drift, const struct event_field *field, bool is_scalar)
{
	if (field->is_location) {
		const bool is_text = strcmp(field->type, "__data_loc char[]") == 0;

		drift->state = is_text && drift->state != LOST ? BEHIND : LOST;
		return false;
	}
	if (drift->state == BEHIND)
		drift->state = is_scalar && round_up(drift->end, field->size) == field->offset ?
				       IN_STEP :
				       LOST;
	drift->end = field->offset + field->size;
	return drift->state == IN_STEP;
}

static int describe(const struct event *event, unsigned int index, struct drift *drift,
		    struct argument *out)
{
	const struct event_field *field = &event->fields.items[index];
	const char *why_not = NULL;
	bool is_scalar = false;
	int ret = 0;

	out->name = field->name;
	out->type = strdup(field->type);
	if (!out->type)
		return -ENOMEM;
	if (!field->is_location)
		ret = cast_field(event, field, index, &is_scalar, out);
	if (!event->has_record && !is_found(drift, field, is_scalar))
		why_not = "DTrace reads it from the wrong place; use rawtp";
	if (field->is_location)
		why_not = "no argument reaches its data; use rawtp";
	if (index >= D_ARGUMENTS)
		why_not = PAST_D_ARGUMENTS;
	if (why_not) {
		free(take_ptr(out->cast));
		free(take_ptr(out->in_d));
		out->remark = why_not;
	} else if (!is_scalar && !out->remark) {
		out->remark = "its address, which is good while the probe fires";
	}
	return ret;
}

int event_arguments(const struct event *event, struct arguments *out)
{
	struct drift drift = { .end = event->fields.count ? event->fields.items[0].offset : 0 };
	int ret = 0;

	for (unsigned int i = 0; !ret && i < event->fields.count; i++) {
		ret = vector_push(&out->list, (struct argument){ 0 });
		if (!ret)
			ret = describe(event, i, &drift, vector_last(&out->list));
	}
	if (ret || event->name->provider != EVENT_SYSCALL)
		return ret;
	out->result.type = strdup("long");
	return out->result.type ? argument_cast_to("long", 0, &out->result) : -ENOMEM;
}
