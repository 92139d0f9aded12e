// SPDX-License-Identifier: MIT
/* The part of events.h that reads BTF. */
#include <string.h>

#include "tools/kernel/btf/symbol.h"
#include "tools/kernel/image/events.h"

/* These structs are small, even with the members of those without names that lie in them. */
#define MAX_MEMBERS 256

static struct event_member find_in(const struct btf_reader *btf, uint32_t id, const char *name,
				   unsigned int *seen)
{
	const struct btf_type *t = reader_type(btf, reader_resolve(btf, id));

	for (uint32_t i = 0; btf_is_composite(t) && i < btf_vlen(t) && ++*seen <= MAX_MEMBERS;
	     i++) {
		const struct member member = reader_member(btf, t, i);
		struct event_member found = { 0 };

		if (!*member.name)
			found = find_in(btf, member.type, name, seen);
		else if (strcmp(member.name, name) == 0)
			found.bits = member.bits ? member.bits : 8 * reader_size(btf, member.type);
		found.offset += member.offset;
		if (found.bits && found.offset % 8 + (uint64_t)found.bits <= 64)
			return found;
	}
	return (struct event_member){ 0 };
}

static struct event_member find(const struct btf_reader *btf, uint32_t id, const char *name)
{
	return find_in(btf, id, name, &(unsigned int){ 0 });
}

static int take_flag(const struct symbol *symbol, void *arg)
{
	const struct btf_type *t = reader_type(symbol->btf, symbol->id);
	struct event_layout *out = arg;

	if (strcmp(symbol->name, "TRACE_EVENT_FL_TRACEPOINT") == 0)
		out->flag_tracepoint = reader_enumerator(symbol->btf, t, symbol->index).value;
	else if (strcmp(symbol->name, "TRACE_EVENT_FL_IGNORE_ENABLE") == 0)
		out->flag_hidden = reader_enumerator(symbol->btf, t, symbol->index).value;
	return out->flag_tracepoint && out->flag_hidden;
}

void event_layout_learn(const struct btf_reader *vmlinux, struct event_layout *out)
{
	const uint32_t call = symbols_find_first(vmlinux, SYMBOL_STRUCT, "trace_event_call");
	const uint32_t class = symbols_find_first(vmlinux, SYMBOL_STRUCT, "trace_event_class");
	const uint32_t field = symbols_find_first(vmlinux, SYMBOL_STRUCT, "trace_event_fields");
	const uint32_t syscall = symbols_find_first(vmlinux, SYMBOL_STRUCT, "syscall_metadata");
	const uint32_t tracepoint = symbols_find_first(vmlinux, SYMBOL_STRUCT, "tracepoint");

	*out = (struct event_layout){
		.call_class = find(vmlinux, call, "class"),
		.call_name = find(vmlinux, call, "name"),
		.call_flags = find(vmlinux, call, "flags"),
		.call_data = find(vmlinux, call, "data"),
		.tracepoint_name = find(vmlinux, tracepoint, "name"),
		.class_system = find(vmlinux, class, "system"),
		.class_reg = find(vmlinux, class, "reg"),
		.class_fields = find(vmlinux, class, "fields_array"),
		.field_type = find(vmlinux, field, "type"),
		.field_name = find(vmlinux, field, "name"),
		.field_size = find(vmlinux, field, "size"),
		.field_align = find(vmlinux, field, "align"),
		.field_signed = find(vmlinux, field, "is_signed"),
		.field_length = find(vmlinux, field, "len"),
		.field_stride = field ? reader_type(vmlinux, field)->size : 0,
		.syscall_name = find(vmlinux, syscall, "name"),
		.syscall_count = find(vmlinux, syscall, "nb_args"),
		.syscall_types = find(vmlinux, syscall, "types"),
		.syscall_args = find(vmlinux, syscall, "args"),
		.adds_syscall_fields = find(vmlinux, syscall, "user_mask").bits,
	};
	symbols_visit_initial(vmlinux, "", KINDS(ENUMERATOR), 'T', take_flag, out);
}
