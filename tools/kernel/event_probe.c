// SPDX-License-Identifier: MIT
/* The part of probe.h that says how D gets the fields of an event. */
#include <stdio.h>

#include "cache/base/bytes.h"
#include "cache/lookup/type_name.h"
#include "tools/kernel/probe.h"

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

/* An argument holds a number or a pointer as it is, and the address of anything else. */
static void read_type(struct argument *out)
{
	const struct event_field *field = out->field;
	const bool has_scalar_size = field->size <= 8 && __builtin_popcountll(field->size) == 1;
	char text[sizeof(field->type)];
	const struct btf_type *bare;
	struct type_name name;

	snprintf(text, sizeof(text), "%.*s", (int)strcspn(field->type, "["), field->type);
	if (type_name_parse(text, &name, IGNORED))
		name = (struct type_name){ .pointers = strchr(text, '*') != NULL };
	else
		out->type = find_type(out->btf, &name);
	bare = reader_type(out->btf, reader_resolve(out->btf, out->type));
	out->pointers = name.pointers;
	out->qualifiers = name.qualifiers[0];
	out->is_void = strcmp(name.name, "void") == 0;
	out->is_address = field->is_array || !has_scalar_size ||
			  (!name.pointers && (btf_is_composite(bare) || btf_is_array(bare)));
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

static void describe_fields(struct probe *probe, bool has_record)
{
	struct drift drift = { .end = probe->fields.count ? probe->fields.items[0].offset : 0 };

	for_each(field, &probe->fields) {
		struct argument out = { field->name, (int)probe->arguments.count, 1,
					.btf = probe->symbol.btf, .field = field };

		if (!field->is_location)
			read_type(&out);
		if (!has_record && !is_found(&drift, field, !out.is_address))
			out.warning = "DTrace reads it from the wrong place; use rawtp";
		if (field->is_location)
			out.warning = "no argument reaches its data; use rawtp";
		if (out.position >= D_ARGUMENTS)
			out.warning = PAST_D_ARGUMENTS;
		out.is_in_reach = !out.warning;
		xpush(&probe->arguments, out);
	}
}

static int read_syscall(struct kernel *kernel, struct probe *out, struct error *err)
{
	static const struct event_field result = { "long", "", "long", .size = 8,
						   .is_signed = true };
	auto_free char *event = xasprintf(SYSCALL_PREFIX "%s", out->symbol.name);
	const int ret = kernel_event_fields(kernel, out->symbol.module, event, &out->fields, err);
	size_t kept = 0;

	if (ret < 0)
		return fail(err, -ret, "the system call '%s' cannot be looked up: %s",
			    out->symbol.name, err->text);
	/* Its number comes first, and later kernels add copies of some strings. */
	for (size_t i = 1; i < out->fields.count; i++) {
		if (!out->fields.items[i].is_location)
			out->fields.items[kept++] = out->fields.items[i];
	}
	out->fields.count = kept;
	out->is_listed = ret;
	out->result = (struct argument){ "", RESULT, .is_in_reach = true, .btf = out->symbol.btf,
					 .field = &result };
	describe_fields(out, false);
	return ret;
}

int probe_of_event(struct kernel *kernel, enum probe_kind kind, const struct symbol *owner,
		   struct probe *out, struct error *err)
{
	auto_free char *record_name = xasprintf(EVENT_RECORD_PREFIX "%s", owner->name);
	const struct btf_reader *btf = owner->btf;
	uint32_t record;
	int ret;

	out->kind = kind;
	out->symbol = *owner;
	if (kind == PROBE_SYSCALL)
		return read_syscall(kernel, out, err);
	record = symbols_find_first(btf, SYMBOL_STRUCT, record_name);
	if (!record && btf->base)
		record = symbols_find_first(btf->base, SYMBOL_STRUCT, record_name);
	ret = kernel_event_fields(kernel, owner->module, owner->name, &out->fields, err);
	out->is_listed = ret == 1;
	if (ret < 0 && !record)
		return fail(err, -ret, "the fields of the event '%s' are not in the BTF, and %s",
			    owner->name, err->text);
	if (ret < 0)
		fields_of_record(btf, record, &out->fields);
	describe_fields(out, record);
	return ret != 0;
}
