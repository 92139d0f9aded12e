// SPDX-License-Identifier: MIT
#include "tools/launch/versions.h"

#include <gelf.h>
#include <stdio.h>
#include <string.h>

#include "cache/base/file.h"

bool has_string(const struct blob *bytes, const char *text)
{
	char string[PATH_MAX + 1];
	const size_t size = snprintf(string, sizeof(string), "%c%s", '\0', text) + 1;

	return *text && size <= sizeof(string) && bytes->size &&
	       memmem(bytes->data, bytes->size, string, size);
}

bool versions_are_in(const char *path, const struct blob *front)
{
	struct error unused;
	auto_close int fd = file_open(path, &unused);
	Elf *elf = fd >= 0 && elf_version(EV_CURRENT) ? elf_begin(fd, ELF_C_READ, NULL) : NULL;
	bool has_all = elf_kind(elf) == ELF_K_ELF;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_GNU_verdef)
			continue;
		for (size_t i = 0, at = 0; has_all && i < header.sh_info; i++) {
			Elf_Data *data = elf_getdata(section, NULL);
			GElf_Verdef version = { 0 };
			const char *name = NULL;
			GElf_Verdaux first;

			if (gelf_getverdef(data, (int)at, &version) &&
			    gelf_getverdaux(data, (int)(at + version.vd_aux), &first))
				name = elf_strptr(elf, header.sh_link, first.vda_name);
			has_all = name && has_string(front, name);
			at += version.vd_next;
		}
	}
	elf_end(elf);
	return has_all;
}
