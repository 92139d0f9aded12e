// SPDX-License-Identifier: MIT
#include "tools/kernel/image/symbol_table.h"

#include "cache/base/text.h"

/* The kernel's build makes these by the hundred thousand. */
static const char *const generated[] = {
	"__pfx_",
	"__cfi_",
	"__crc_",
	"__kstrtab",
	"__ksymtab_",
	"__UNIQUE_ID_",
	"__param_",
	"__tpstrtab_",
	"__SCK__",
	"__SCT__",
	"__event_",
	"__bpf_trace_tp_map_",
	"print_fmt_",
	"trace_event_fields_",
	"trace_event_type_funcs_",
};

void symbol_table_add(struct blob *table, char letter, const char *name, size_t length)
{
	const char *dot = memchr(name, '.', length);

	/* A variable with a dot is local to a function. */
	if (!length || dot == name || (dot && letter != ENTRY_FUNCTION))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(generated); i++) {
		if (*name == *generated[i] && starts_with(name, generated[i]))
			return;
	}
	xappend(table, dot ? &(char){ ENTRY_COPY } : &letter, 1);
	xappend(table, name, dot ? (size_t)(dot - name) : length);
	xappend(table, "", 1);
}
