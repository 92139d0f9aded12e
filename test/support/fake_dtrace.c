// SPDX-License-Identifier: MIT
#include "test/support/fake_dtrace.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>

#include "cache/base/cleanup.h"

/* NOLINTNEXTLINE(bugprone-reserved-identifier): libdtrace's name */
__attribute__((visibility("default"))) const char *_dtrace_version = "D 2.0.6";
static enum build this_build;

void fake_choose_build(enum build build)
{
	this_build = build;
	_dtrace_version = build == BUILD_DEBIAN ? "D 2.0.7" : "D 2.0.6";
}

struct dtrace_hdl *dtrace_vopen(int version, int flags, int *error, const void *vector, void *arg)
{
	return calloc(1, sizeof(struct dtrace_hdl));
}

struct dtrace_hdl *dtrace_open(int version, int flags, int *error)
{
	return dtrace_vopen(version, flags, error, NULL, NULL);
}

static void set_ctfpath(struct dtrace_hdl *dtrace, const char *value)
{
	free(dtrace->ctfpath);
	dtrace->ctfpath = strdup(value);
}

int dtrace_setopt(struct dtrace_hdl *dtrace, const char *option, const char *value)
{
	if (value && strcmp(option, "ctfpath") == 0)
		set_ctfpath(dtrace, value);
	return value ? 0 : -1;
}

void dtrace_setoptenv(struct dtrace_hdl *dtrace, const char *prefix)
{
	const char *value = getenv("DTRACE_OPT_CTFPATH");

	if (value)
		set_ctfpath(dtrace, value);
}

static ctf_archive_t *open_section(struct dtrace_hdl *dtrace)
{
	auto_close int fd = open64(dtrace->ctfpath, O_RDONLY);
	Elf *elf = elf_version(EV_CURRENT) && fd >= 0 ? elf_begin(fd, ELF_C_READ, NULL) : NULL;
	ctf_sect_t ctf = { .cts_name = ".ctf" };
	GElf_Shdr header;
	size_t names = 0;

	elf_getshdrstrndx(elf, &names);
	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
		if (strcmp(elf_strptr(elf, names, header.sh_name), ".ctf") != 0 ||
		    header.sh_entsize)
			continue;
		free(dtrace->section);
		ctf.cts_size = header.sh_size;
		ctf.cts_data = dtrace->section = memcpy(
			malloc(ctf.cts_size), elf_getdata(section, NULL)->d_buf, ctf.cts_size);
	}
	elf_end(elf);
	return ctf.cts_data ? ctf_arc_bufopen(&ctf, NULL, NULL, &dtrace->error) : NULL;
}

ctf_dict_t *fake_load_module(struct dtrace_hdl *dtrace, const char *name)
{
	ctf_dict_t *dict;

	if (!dtrace->archive && dtrace->ctfpath &&
	    (this_build != BUILD_DEBIAN || !*dtrace->ctfpath))
		dtrace->archive = this_build == BUILD_ARC_OPEN ?
					  ctf_arc_open(dtrace->ctfpath, &dtrace->error) :
					  open_section(dtrace);
	if (!dtrace->archive)
		return NULL;
	if (!dtrace->parent)
		dtrace->parent =
			ctf_arc_open_by_name(dtrace->archive, "shared_ctf", &dtrace->error);
	dict = ctf_arc_open_by_name(dtrace->archive, name, &dtrace->error);
	if (!dict || (ctf_parent_name(dict) && ctf_import(dict, dtrace->parent)))
		return NULL;
	ctf_setspecific(dict, dtrace);
	return dtrace->dicts[dtrace->dict_count++] = dict;
}

void dtrace_close(struct dtrace_hdl *dtrace)
{
	while (dtrace->dict_count)
		ctf_file_close(dtrace->dicts[--dtrace->dict_count]);
	if (dtrace->archive) {
		ctf_file_close(dtrace->parent);
		ctf_arc_close(dtrace->archive);
	}
	free(dtrace->section);
	free(dtrace->ctfpath);
	free(dtrace);
}
