// SPDX-License-Identifier: MIT
#include "libdtrace/adapter/own_ctf.h"

#include <gelf.h>
#include <stdio.h>
#include <string.h>

#include "cache/base/file.h"

struct own_ctf {
	Elf *elf;
	ctf_archive_t *archive;
	ctf_dict_t *dict;
};

static bool is_file_of(const char *file, const char *module)
{
	for (; *module && (*file == *module || (*file == '-' && *module == '_')); module++)
		file++;
	return !*module && strcmp(file, ".ko") == 0;
}

static int open_module(const char *index, const char *module)
{
	FILE *lines = fopen(index, "re");
	auto_free char *line = NULL;
	char path[2 * PATH_MAX] = "";
	struct error unused;
	size_t size = 0;

	while (lines && !*path && getline(&line, &size, lines) > 0) {
		line[strcspn(line, ":")] = '\0';
		if (is_file_of(basename(line), module))
			snprintf(path, sizeof(path), "%.*s%s",
				 *line == '/' ? 0 : (int)(basename(index) - index), index, line);
	}
	if (lines)
		fclose(lines);
	return *path ? file_open(path, &unused) : -1;
}

static const Elf_Data *find_section(Elf *elf)
{
	GElf_Shdr header;
	size_t names;

	if (!elf || elf_getshdrstrndx(elf, &names))
		return NULL;
	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
		if (strcmp(elf_strptr(elf, names, header.sh_name) ?: "", ".ctf") == 0)
			return elf_rawdata(section, NULL);
	}
	return NULL;
}

struct own_ctf *own_ctf_open(const char *index, const char *module, ctf_dict_t **dict)
{
	auto_close int fd = open_module(index, module);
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
