// SPDX-License-Identifier: MIT
#include "tools/kernel/image/module.h"

#include <inttypes.h>

#include "cache/base/bytes.h"
#include "cache/base/limits.h"
#include "cache/base/text.h"
#include "cache/btf/header.h"
#include "cache/source/section.h"
#include "tools/kernel/image/symbol_table.h"

#define FIRST_ADDRESS UINT64_C(0xffffffffc0000000)
#define SECTION_GAP 64

/* What a pointer to another module or to vmlinux gets. It is not NULL, and leads nowhere. */
#define ELSEWHERE 1

#define DEPENDS "depends="

static int damaged(const char *path, struct error *err)
{
	return fail(err, ERR_MALFORMED, "%s: its sections, symbols or relocations are damaged",
		    path);
}

static bool stays_in_memory(const struct module_section *section)
{
	return section->header.sh_flags & SHF_ALLOC && !starts_with(section->name, ".init") &&
	       strcmp(section->name, ".modinfo") != 0 && strcmp(section->name, "__versions") != 0;
}

int module_image_open(Elf *elf, const char *path, struct module_image *out, struct error *err)
{
	uint64_t used = 0;
	size_t count;

	out->elf = elf;
	if (elf_getshdrnum(elf, &count) || count >= SHN_LORESERVE)
		return damaged(path, err);
	for (size_t i = 0; i < count; i++) {
		struct module_section section = { 0 };

		section.name = section_read_header(elf, elf_getscn(elf, i), &section.header);
		if (!section.name)
			return damaged(path, err);
		section.header.sh_addr = 0;
		if (stays_in_memory(&section)) {
			if (!range_fits(used, section.header.sh_size, LIMIT_UNPACKED_SIZE))
				return damaged(path, err);
			section.header.sh_addr = FIRST_ADDRESS + used;
			used = round_up(used + section.header.sh_size + 1, SECTION_GAP);
		}
		if (section.header.sh_type == SHT_SYMTAB && !out->symbols) {
			out->symbol_table = i;
			out->symbols = elf_getdata(elf_getscn(elf, i), NULL);
		}
		xpush(&out->sections, section);
	}
	return out->symbols ? 0 : fail(err, ERR_UNSUPPORTED, "%s: has no symbol table", path);
}

void module_image_free(struct module_image *module)
{
	for_each(region, &module->memory.regions)
		free(region->data);
	vector_free(&module->memory.regions);
	vector_free(&module->sections);
}

static const struct module_section *find_section(const struct module_image *module,
						 const char *name)
{
	for_each(section, &module->sections) {
		if (strcmp(section->name, name) == 0)
			return section;
	}
	return NULL;
}

static Elf_Scn *in_file(const struct module_image *module, const struct module_section *section)
{
	return elf_getscn(module->elf, section - module->sections.items);
}

const char *module_image_depends(const struct module_image *module)
{
	const struct module_section *section = find_section(module, ".modinfo");
	const Elf_Data *data = section ? elf_rawdata(in_file(module, section), NULL) : NULL;

	for (size_t at = 0, length; data && data->d_buf && at < data->d_size; at += length + 1) {
		const char *text = (const char *)data->d_buf + at;

		length = strnlen(text, data->d_size - at);
		if (at + length < data->d_size && starts_with(text, DEPENDS))
			return text + strlen(DEPENDS);
	}
	return "";
}

/* Returns NULL for a symbol that is not in the module's memory. */
static const struct module_section *section_of(const struct module_image *module,
					       const GElf_Sym *symbol)
{
	if (symbol->st_shndx >= module->sections.count ||
	    !module->sections.items[symbol->st_shndx].header.sh_addr)
		return NULL;
	return &module->sections.items[symbol->st_shndx];
}

/* The kernel makes a capital of it if the symbol is exported, which DTrace does not go by. */
static char type_of(const struct module_section *section)
{
	if (strcmp(section->name, PER_CPU_SECTION) == 0)
		return 'a';
	if (section->header.sh_flags & SHF_EXECINSTR)
		return 't';
	if (section->header.sh_type == SHT_NOBITS)
		return 'b';
	return section->header.sh_flags & SHF_WRITE ? 'd' : 'r';
}

static char letter_of(const struct module_image *module, const GElf_Sym *symbol)
{
	if (GELF_ST_TYPE(symbol->st_info) == STT_FUNC)
		return ENTRY_FUNCTION;
	if (symbol->st_shndx < module->sections.count &&
	    starts_with(module->sections.items[symbol->st_shndx].name, PER_CPU_SECTION))
		return ENTRY_PER_CPU;
	return ENTRY_VARIABLE;
}

void module_image_read_symbols(const struct module_image *module, const char *name,
			       struct blob *table, struct blob *lines)
{
	const size_t names = module->sections.items[module->symbol_table].header.sh_link;
	GElf_Sym symbol;

	for (int i = 1; gelf_getsym(module->symbols, i, &symbol); i++) {
		const struct module_section *section = section_of(module, &symbol);
		const char *text = elf_strptr(module->elf, names, symbol.st_name);
		const int type = GELF_ST_TYPE(symbol.st_info);

		if (!text || !*text || symbol.st_shndx == SHN_UNDEF)
			continue;
		if (table && (type == STT_FUNC || type == STT_OBJECT))
			symbol_table_add(table, letter_of(module, &symbol), text, strlen(text));
		if (lines && section && !strpbrk(text, " \t\n") &&
		    strlen(text) <= LIMIT_KALLSYMS_NAME)
			xprintf(lines, "%016" PRIx64 " %c %s\t[%s]\n",
				section->header.sh_addr + symbol.st_value, type_of(section), text,
				name);
	}
}

static bool is_data(const struct module_section *section)
{
	return section->header.sh_addr && section->header.sh_type == SHT_PROGBITS &&
	       !(section->header.sh_flags & SHF_EXECINSTR) && section->header.sh_size;
}

static int copy_section(struct module_image *module, const struct module_section *section,
			const char *path, struct error *err)
{
	const Elf_Data *data = elf_rawdata(in_file(module, section), NULL);
	struct region region = { section->header.sh_addr, section->header.sh_size, NULL };

	if (!data || !data->d_buf || data->d_size != region.size)
		return damaged(path, err);
	region.data = memcpy(xcalloc(region.size, 1), data->d_buf, region.size);
	xpush(&module->memory.regions, region);
	return 0;
}

static bool fill_pointers(const struct module_image *module, const struct module_section *list,
			  const struct module_section *target)
{
	const uint32_t pointer = module->memory.is_arm64 ? R_AARCH64_ABS64 : R_X86_64_64;
	uint8_t *bytes = memory_at(&module->memory, target->header.sh_addr, target->header.sh_size);
	Elf_Data *data = elf_getdata(in_file(module, list), NULL);
	GElf_Rela relocation;

	for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
		const struct module_section *section;
		uint64_t value = ELSEWHERE;
		GElf_Sym symbol;

		if (GELF_R_TYPE(relocation.r_info) != pointer)
			continue;
		if (!range_fits(relocation.r_offset, sizeof(value), target->header.sh_size) ||
		    !gelf_getsym(module->symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
			return false;
		section = section_of(module, &symbol);
		if (section)
			value = section->header.sh_addr + symbol.st_value + relocation.r_addend;
		value = htole64(value);
		memcpy(bytes + relocation.r_offset, &value, sizeof(value));
	}
	return true;
}

int module_image_load_data(struct module_image *module, const char *path, struct error *err)
{
	const struct module_section *events = find_section(module, "_ftrace_events");
	GElf_Ehdr file;

	if (!gelf_getehdr(module->elf, &file) || file.e_ident[EI_CLASS] != ELFCLASS64 ||
	    file.e_ident[EI_DATA] != ELFDATA2LSB ||
	    (file.e_machine != EM_X86_64 && file.e_machine != EM_AARCH64))
		return fail(err, ERR_UNSUPPORTED, "%s: is neither for x86-64 nor for arm64", path);
	module->memory.is_arm64 = file.e_machine == EM_AARCH64;
	if (!events)
		return 0;
	module->events = (struct region){ events->header.sh_addr, events->header.sh_size, NULL };
	for_each(section, &module->sections) {
		const int ret = is_data(section) ? copy_section(module, section, path, err) : 0;

		if (ret)
			return ret;
	}
	for_each(list, &module->sections) {
		const size_t target = list->header.sh_info;

		if (list->header.sh_type == SHT_RELA && target < module->sections.count &&
		    is_data(&module->sections.items[target]) &&
		    !fill_pointers(module, list, &module->sections.items[target]))
			return damaged(path, err);
	}
	return 0;
}
