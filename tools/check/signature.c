// SPDX-License-Identifier: MIT
#include "tools/check/signature.h"

#include <glob.h>
#include <stdio.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "tools/kernel/btf/declarator.h"
#include "tools/kernel/image/fields.h"
#include "tools/kernel/tracefs/formats.h"

/* A slot past MOST_SLOTS is dropped, here and below: D cannot reach it. */
static int add_typed_slot(struct signature *signature, const struct btf_reader *btf, uint32_t type,
			  const char *name)
{
	struct slot *slot;

	if (signature->count == MOST_SLOTS)
		return 0;
	slot = &signature->slots[signature->count++];
	*slot = (struct slot){ .name = strdup(name), .btf = btf, .type = type };
	if (!slot->name || shape_of_type(btf, type, &slot->shape))
		return -ENOMEM;
	if (shape_is_plain_char(btf, type))
		slot->shape.sign = SIGN_UNKNOWN;
	return 0;
}

static int add_field_slot(struct signature *signature, const struct event_field *field)
{
	struct slot *slot;

	if (signature->count == MOST_SLOTS)
		return 0;
	slot = &signature->slots[signature->count++];
	*slot = (struct slot){ .name = strdup(field->name),
			       .declaration = strdup(field->declaration) };
	if (!slot->name || !slot->declaration)
		return -ENOMEM;
	return shape_of_field(field->declaration, field->size, field->is_signed, &slot->shape);
}

static const struct btf_type *prototype_of(const struct symbol *symbol)
{
	return reader_type(symbol->btf, symbol_type(symbol));
}

/* @named is a function with the same parameters, and names for them. */
static int add_parameters(const struct symbol *symbol, const struct symbol *named,
			  struct signature *out)
{
	const struct btf_type *prototype = prototype_of(symbol);
	const bool is_tracepoint = symbol->kind == SYMBOL_TRACEPOINT;
	const int64_t word = symbol->btf->pointer_size;

	/* A tracepoint's first parameter is the probe's own data. */
	for (uint32_t i = is_tracepoint; i < btf_vlen(prototype) && btf_params(prototype)[i].type;
	     i++) {
		const uint32_t type = btf_params(prototype)[i].type;
		const char *name =
			reader_string(named->btf, btf_params(prototype_of(named))[i].name_off);
		const int64_t size = reader_size(symbol->btf, type);
		const bool takes_two_registers = !is_tracepoint && size > word && size <= 2 * word;

		if (add_typed_slot(out, symbol->btf, type, name))
			return -ENOMEM;
		if (takes_two_registers && add_typed_slot(out, symbol->btf, type, name))
			return -ENOMEM;
	}
	return 0;
}

/* A tracepoint's own prototype has no names for its parameters, but those of its helpers have. */
static int find_named(const struct view *view, const struct symbol *symbol,
		      const struct symbol **out)
{
	static const char *const helpers[] = { "__traceiter_", "__probestub_", "__bpf_trace_" };
	char name[LIMIT_NAME_LENGTH];

	*out = symbol;
	for (size_t i = 0; symbol->kind == SYMBOL_TRACEPOINT && i < ARRAY_SIZE(helpers); i++) {
		const struct symbol *helper;
		int count;

		snprintf(name, sizeof(name), "%s%s", helpers[i], symbol->name);
		count = view_find(view, SYMBOL_FUNCTION, symbol->module, name, &helper);
		if (count < 0)
			return count;
		if (count && btf_is_func_proto(prototype_of(helper)) &&
		    btf_vlen(prototype_of(helper)) == btf_vlen(prototype_of(symbol))) {
			*out = helper;
			break;
		}
	}
	return 0;
}

static int add_prototype(const struct view *view, const struct probe *probe,
			 const struct symbol *symbol, struct signatures *out)
{
	struct signature *signature = &out->list[out->count];
	const struct symbol *named;

	if (!btf_is_func_proto(prototype_of(symbol)) || out->count == MOST_NAMESAKES)
		return 0;
	if (find_named(view, symbol, &named))
		return -ENOMEM;
	out->count++;
	if (probe->kind != PROBE_RETURN)
		return add_parameters(symbol, named, signature);
	if (add_typed_slot(signature, symbol->btf, 0, ""))
		return -ENOMEM;
	if (!reader_resolve(symbol->btf, prototype_of(symbol)->type))
		return 0;
	return add_typed_slot(signature, symbol->btf, prototype_of(symbol)->type, "");
}

/* BTF leaves out some functions, and a module may have none, so the symbols decide. */
static int find_if_absent(const struct view *view, const struct probe *probe,
			  struct signatures *out)
{
	const bool is_tracepoint = probe->kind == PROBE_RAWTP || probe->kind == PROBE_SDT;
	char name[LIMIT_NAME_LENGTH];
	int ret;

	snprintf(name, sizeof(name), "%s%s", is_tracepoint ? "__tracepoint_" : "", probe->name);
	ret = view_lacks_symbol(view, name);
	out->is_absent = ret == 1;
	return ret < 0 ? ret : 0;
}

/* A compiler's copy of a function, such as foo.isra.0, need not take what the function takes. */
static int find_prototypes(const struct view *view, const struct probe *probe,
			   struct signatures *out)
{
	const enum symbol_kind kind =
		probe->kind == PROBE_RAWTP ? SYMBOL_TRACEPOINT : SYMBOL_FUNCTION;
	const struct symbol *symbols;
	const int count = view_find(view, kind, probe->module, probe->name, &symbols);

	if (!count)
		return find_if_absent(view, probe, out);
	for (int i = 0; i < count; i++) {
		if (add_prototype(view, probe, &symbols[i], out))
			return -ENOMEM;
	}
	return count < 0 ? count : 0;
}

static int add_fields(const field_list *fields, struct signatures *out)
{
	out->count = 1;
	for_each(field, fields) {
		if (add_field_slot(&out->list[0], field))
			return -ENOMEM;
	}
	return 0;
}

static int add_format(const char *text, size_t size, struct signatures *out)
{
	auto_vector field_list fields = { 0 };
	const int ret = fields_of_format(text, size, &fields);

	if (ret)
		return ret;
	return add_fields(&fields, out);
}

static int find_in_tracefs(const struct probe *probe, struct signatures *out)
{
	auto_blob struct blob text = { 0 };
	cleanup(globfree) glob_t found = { 0 };
	char pattern[PATH_MAX];
	struct error unused;

	snprintf(pattern, sizeof(pattern), DTRACE_TRACEFS "/events/{%s,*}/%s/format", probe->module,
		 probe->name);
	out->is_absent = glob(pattern, GLOB_BRACE, NULL, &found) == GLOB_NOMATCH;
	if (!found.gl_pathc || file_load(found.gl_pathv[0], MIB, &text, &unused) || !text.size)
		return 0;
	return add_format((const char *)text.data, text.size, out);
}

static int find_in_btf(const struct view *view, const struct probe *probe, struct signatures *out)
{
	const struct symbol *tracepoint;
	char name[LIMIT_NAME_LENGTH];
	auto_vector field_list fields = { 0 };
	struct symbol record;
	const int count = view_find(view, SYMBOL_TRACEPOINT, "", probe->name, &tracepoint);

	if (!count)
		return find_if_absent(view, probe, out);
	if (count < 0)
		return count;
	snprintf(name, sizeof(name), EVENT_RECORD_PREFIX "%s", probe->name);
	if (!view_find_type(view, SYMBOL_STRUCT, tracepoint->module, name, &record))
		return 0;
	if (fields_of_record(record.btf, record.id, &fields))
		return -ENOMEM;
	return add_fields(&fields, out);
}

/* An event may have moved to another subsystem. */
static int find_fields(const struct view *view, const struct probe *probe, struct signatures *out)
{
	const char *const systems[] = { probe->module, NULL };

	for (size_t i = 0; i < ARRAY_SIZE(systems); i++) {
		for_each(part, &view->parts) {
			size_t size;
			const char *format = formats_find(&(*part)->inventory.events.formats,
							  systems[i], probe->name, &size);

			if (format)
				return add_format(format, size, out);
		}
	}
	if (view->kernel->vmlinux.gap)
		return find_in_btf(view, probe, out);
	if (view->kernel->is_running)
		return find_in_tracefs(probe, out);
	return find_if_absent(view, probe, out);
}

void signatures_free(struct signatures *signatures)
{
	for (size_t i = 0; i < signatures->count; i++) {
		struct signature *signature = &signatures->list[i];

		while (signature->count) {
			struct slot *slot = &signature->slots[--signature->count];

			free(slot->name);
			free(slot->declaration);
			shape_free(&slot->shape);
		}
	}
	signatures->count = 0;
}

int signatures_find(const struct view *view, const struct probe *probe, struct signatures *out)
{
	signatures_free(out);
	out->is_absent = false;
	if (probe->kind == PROBE_SDT)
		return find_fields(view, probe, out);
	return find_prototypes(view, probe, out);
}

char *slot_spell(const struct slot *slot)
{
	char *text = NULL;

	if (!slot->btf)
		return strdup(slot->declaration);
	spell_declaration(slot->btf, slot->type, slot->name, 0, &text);
	return text;
}
