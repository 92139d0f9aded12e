/* SPDX-License-Identifier: MIT */
/* The step that every walk over the sections of an ELF file takes. */
#pragma once

#include <gelf.h>

/* Fills @header and returns the name of @section. Returns NULL if that is NULL or damaged. */
static inline const char *section_read_header(Elf *elf, Elf_Scn *section, GElf_Shdr *header)
{
	size_t names;

	if (!gelf_getshdr(section, header) || elf_getshdrstrndx(elf, &names))
		return NULL;
	return elf_strptr(elf, names, header->sh_name);
}
