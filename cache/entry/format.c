// SPDX-License-Identifier: MIT
#include "cache/entry/format.h"

#include "cache/base/reserved.h"

#include <endian.h>

static void describe(struct elf_prefix *out, enum section section, uint32_t *name_offset,
		     const char *name, uint64_t offset, uint64_t size)
{
	out->sections[section] = (Elf64_Shdr){
		.sh_name = htole32(*name_offset),
		.sh_type = htole32(section == SECTION_NAMES ? SHT_STRTAB : SHT_PROGBITS),
		.sh_offset = htole64(offset),
		.sh_size = htole64(size),
		.sh_addralign = htole64(DICTIONARY_ALIGNMENT),
	};
	memcpy(out->names + *name_offset, name, strlen(name) + 1);
	*name_offset += strlen(name) + 1;
}

void elf_prefix_make(struct elf_prefix *out, const struct index_header *index)
{
	uint64_t ctf = ctf_section_offset(le32toh(index->dictionary_count));
	uint64_t ctf_size = le64toh(index->ctf_size);
	uint32_t name = 1;

	*out = (struct elf_prefix){ 0 };
	out->header = (Elf64_Ehdr){
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
			     EV_CURRENT },
		.e_type = htole16(ET_REL),
		.e_machine = htole16(EM_NONE),
		.e_version = htole32(EV_CURRENT),
		.e_shoff = htole64(offsetof(struct elf_prefix, sections)),
		.e_ehsize = htole16(sizeof(Elf64_Ehdr)),
		.e_shentsize = htole16(sizeof(Elf64_Shdr)),
		.e_shnum = htole16(SECTION_COUNT),
		.e_shstrndx = htole16(SECTION_NAMES),
	};
	describe(out, SECTION_NAMES, &name, ".shstrtab", offsetof(struct elf_prefix, names),
		 sizeof(out->names));
	describe(out, SECTION_INDEX, &name, INDEX_SECTION_NAME, sizeof(*out), ctf - sizeof(*out));
	describe(out, SECTION_CTF, &name, ".ctf", ctf, ctf_size);
	describe(out, SECTION_TYPE_IDS, &name, ".type_ids", ctf + ctf_size,
		 le64toh(index->type_ids_size));
}
