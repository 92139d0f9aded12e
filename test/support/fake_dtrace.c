// SPDX-License-Identifier: MIT
#include "test/support/fake_dtrace.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "cache/base/cleanup.h"

/* Ids are not used again so soon, so a thread that is new raises this. */
static long latest_thread(void)
{
	cleanup(close_directory) DIR *threads = opendir("/proc/self/task");
	long latest = 0;

	for (const struct dirent *each; threads && (each = readdir(threads));)
		latest = MAX(latest, strtol(each->d_name, NULL, 10));
	return latest;
}

static void read_symbols(struct dtrace_hdl *dtrace, size_t wanted)
{
	const long latest = latest_thread();
	FILE *file = fopen("/proc/kallsyms", "re");

	dtrace->read_symbol_file_itself = file && latest_thread() <= latest;
	for (int c; file && dtrace->symbol_bytes < wanted && (c = getc(file)) != EOF;
	     dtrace->symbol_bytes++)
		dtrace->symbol_sum = dtrace->symbol_sum * 31 + c;
	if (file)
		fclose(file);
}

struct dtrace_hdl *dtrace_vopen(int version, int flags, int *error, const void *vector, void *arg)
{
	struct dtrace_hdl *dtrace = getenv("FAKE_NEEDS_ROOT") ? NULL : calloc(1, sizeof(*dtrace));
	const char *wanted = getenv("FAKE_SYMBOLS");

	if (dtrace)
		dtrace->c_types = ctf_create(&dtrace->error);
	if (dtrace && wanted)
		read_symbols(dtrace, strtoul(wanted, NULL, 10));
	return dtrace;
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
	dtrace->option_count++;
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

#ifdef FAKE_arcopen
static ctf_archive_t *open_archive(struct dtrace_hdl *dtrace)
{
	return ctf_arc_open(dtrace->ctfpath, &dtrace->error);
}
#else
#ifdef FAKE_debian
#define ACCEPTS(name) (!*(name))
#else
#define ACCEPTS(name) (*(name))
#endif

static ctf_archive_t *open_archive(struct dtrace_hdl *dtrace)
{
	auto_close int fd = ACCEPTS(dtrace->ctfpath) ? open64(dtrace->ctfpath, O_RDONLY) : -1;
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
#endif

/* Any file will do for BTF here, since only its absence is remembered. */
static void load_btf(struct dtrace_hdl *dtrace)
{
	FILE *file = dtrace->btf_is_missing ? NULL : fopen("/dev/null", "re");

	if (file)
		fclose(file);
	else
		dtrace->btf_is_missing = true;
}

ctf_dict_t *fake_load_module(struct dtrace_hdl *dtrace, const char *name)
{
	ctf_dict_t *dict;

	load_btf(dtrace);
	if (!dtrace->archive && dtrace->ctfpath)
		dtrace->archive = open_archive(dtrace);
	if (!dtrace->archive)
		return NULL;
	if (!dtrace->parent) {
		dtrace->parent =
			ctf_arc_open_by_name(dtrace->archive, "shared_ctf", &dtrace->error);
		ctf_setspecific(dtrace->parent, dtrace);
	}
	dict = ctf_arc_open_by_name(dtrace->archive, name, &dtrace->error);
	if (!dict || (ctf_parent_name(dict) && ctf_import(dict, dtrace->parent)))
		return NULL;
	ctf_setspecific(dict, dtrace);
	return dtrace->dicts[dtrace->dict_count++] = dict;
}

int dtrace_object_info(struct dtrace_hdl *dtrace, const char *object, void *info)
{
	return fake_load_module(dtrace, object) ? 0 : -1;
}

int fake_find_type(struct dtrace_hdl *dtrace, const char *object, const char *name,
		   struct dtrace_typeinfo *out)
{
	return dtrace_lookup_by_type(dtrace, object, name, out);
}

bool fake_print_file(const char *path)
{
	FILE *file = fopen(path, "re");

	if (!file)
		return false;
	if (getenv("FAKE_REWINDS") && (getc(file) == EOF || fseek(file, 0, SEEK_SET)))
		puts("it cannot seek");
	for (int c; (c = getc(file)) != EOF;)
		putchar(c);
	return fclose(file) == 0;
}

ctf_id_t fake_lookup_by_name(ctf_dict_t *dict, const char *name)
{
	return ctf_lookup_by_name(dict, name);
}

ctf_id_t fake_lookup_variable(ctf_dict_t *dict, const char *name)
{
	return ctf_lookup_variable(dict, name);
}

ctf_id_t fake_add_type(ctf_dict_t *to, ctf_dict_t *from, ctf_id_t id)
{
	return ctf_add_type(to, from, id);
}

ctf_id_t fake_type_reference(ctf_dict_t *dict, ctf_id_t id)
{
	return ctf_type_reference(dict, id);
}

int fake_type_compat(ctf_dict_t *left, ctf_id_t left_id, ctf_dict_t *right, ctf_id_t right_id)
{
	return ctf_type_compat(left, left_id, right, right_id);
}

int fake_type_cmp(ctf_dict_t *left, ctf_id_t left_id, ctf_dict_t *right, ctf_id_t right_id)
{
	return ctf_type_cmp(left, left_id, right, right_id);
}

int fake_enum_value(ctf_dict_t *dict, ctf_id_t id, const char *name, int *value)
{
	return ctf_enum_value(dict, id, name, value);
}

ssize_t fake_type_align(ctf_dict_t *dict, ctf_id_t id)
{
	return ctf_type_align(dict, id);
}

int fake_add_member(ctf_dict_t *dict, ctf_id_t holder, const char *name, ctf_id_t type)
{
	return ctf_add_member(dict, holder, name, type);
}

void fake_close(ctf_dict_t *dict)
{
	ctf_file_close(dict);
}

void dtrace_close(struct dtrace_hdl *dtrace)
{
	while (dtrace->dict_count)
		ctf_file_close(dtrace->dicts[--dtrace->dict_count]);
	if (dtrace->archive) {
		ctf_file_close(dtrace->parent);
		ctf_arc_close(dtrace->archive);
	}
	ctf_file_close(dtrace->c_types);
	free(dtrace->section);
	free(dtrace->ctfpath);
	free(dtrace);
}
