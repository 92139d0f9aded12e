// SPDX-License-Identifier: MIT
#include "libdtrace/adapter/own_ctf.h"

#include <gelf.h>
#include <string.h>

#include "cache/base/file.h"
#include "cache/source/section.h"

struct own_ctf {
	Elf *elf;
	ctf_archive_t *archive;
	ctf_dict_t *dict;
};

static const Elf_Data *find_section(Elf *elf)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		const char *name = section_read_header(elf, section, &header);

		if (name && strcmp(name, ".ctf") == 0)
			return elf_rawdata(section, NULL);
	}
	return NULL;
}

struct own_ctf *own_ctf_open(const char *path, ctf_dict_t **dict)
{
	struct error unused;
	auto_close int fd = file_open(path, &unused);
	struct own_ctf *own = fd < 0 ? NULL : calloc(1, sizeof(*own));
	const Elf_Data *data;
	int error;

	if (!own)
		return NULL;
	elf_version(EV_CURRENT);
	own->elf = elf_begin(fd, ELF_C_READ, NULL);
	data = find_section(own->elf);
	elf_cntl(own->elf, ELF_C_FDDONE);
	if (data && data->d_buf && data->d_size >= sizeof(ctf_header_t))
		own->archive = ctf_arc_bufopen(
			&(ctf_sect_t){ ".ctf", data->d_buf, data->d_size, 1 }, NULL, NULL, &error);
	if (own->archive)
		own->dict = ctf_dict_open(own->archive, NULL, &error);
	/* A child's ids are those of another parent than ours. */
	if (!own->dict || ctf_parent_name(own->dict)) {
		own_ctf_close(own);
		return NULL;
	}
	*dict = own->dict;
	return own;
}

void own_ctf_close(struct own_ctf *own)
{
	if (!own)
		return;
	ctf_dict_close(own->dict);
	ctf_arc_close(own->archive);
	elf_end(own->elf);
	free(own);
}
