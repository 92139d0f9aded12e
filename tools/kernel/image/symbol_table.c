// SPDX-License-Identifier: MIT
#include "tools/kernel/image/symbol_table.h"

#include <gelf.h>

#include "cache/base/text.h"
#include "cache/source/section.h"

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

int symbol_table_add(struct blob *table, char letter, const char *name, size_t length)
{
	const char *dot = memchr(name, '.', length);

	/* A variable with a dot is local to a function. */
	if (!length || dot == name || (dot && letter != ENTRY_FUNCTION))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(generated); i++) {
		if (*name == *generated[i] && starts_with(name, generated[i]))
			return 0;
	}
	if (dot)
		length = dot - name;
	if (blob_reserve(table, length + 2))
		return -ENOMEM;
	table->data[table->size] = letter;
	memcpy(table->data + table->size + 1, name, length);
	table->size += length + 2;
	table->data[table->size - 1] = '\0';
	return 0;
}

static char letter_of(Elf *elf, const GElf_Sym *symbol)
{
	const char *name;
	GElf_Shdr header;

	if (GELF_ST_TYPE(symbol->st_info) == STT_FUNC)
		return ENTRY_FUNCTION;
	name = section_read_header(elf, elf_getscn(elf, symbol->st_shndx), &header);
	return name && starts_with(name, ".data..percpu") ? ENTRY_PER_CPU : ENTRY_VARIABLE;
}

int symbol_table_add_elf(struct blob *table, Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header = { 0 };
	GElf_Sym symbol;
	Elf_Data *data;

	while (header.sh_type != SHT_SYMTAB) {
		section = elf_nextscn(elf, section);
		if (!gelf_getshdr(section, &header))
			return 0;
	}
	data = elf_getdata(section, NULL);
	for (int i = 1; gelf_getsym(data, i, &symbol); i++) {
		const int type = GELF_ST_TYPE(symbol.st_info);
		const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);

		if (name && symbol.st_shndx != SHN_UNDEF &&
		    (type == STT_FUNC || type == STT_OBJECT) &&
		    symbol_table_add(table, letter_of(elf, &symbol), name, strlen(name)))
			return -ENOMEM;
	}
	return 0;
}
