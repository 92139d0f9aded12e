// SPDX-License-Identifier: MIT
#include "tools/enable/fit.h"

#include <gelf.h>
#include <stdio.h>

#include "cache/base/file.h"
#include "tools/cli/contains.h"

bool has_string(const struct blob *bytes, const char *text)
{
	char string[PATH_MAX + 1];
	const size_t size = snprintf(string, sizeof(string), "%c%s", '\0', text) + 1;

	return *text && size <= sizeof(string) && contains_bytes(bytes, string, size);
}

/* A program does not start if it needs a version that the front lacks. */
static int check_versions(Elf *elf, const GElf_Shdr *header, Elf_Data *data,
			  const struct blob *front, struct error *err)
{
	for (size_t i = 0, at = 0; i < header->sh_info; i++) {
		GElf_Verdef version = { 0 };
		const char *name = NULL;
		GElf_Verdaux first;

		if (gelf_getverdef(data, (int)at, &version) &&
		    gelf_getverdaux(data, (int)(at + version.vd_aux), &first))
			name = elf_strptr(elf, header->sh_link, first.vda_name);
		if (!name)
			return fail(err, ERR_DAMAGED, "is damaged");
		if (!has_string(front, name))
			return fail(err, ERR_UNSUPPORTED,
				    "has a symbol version that the front lacks, %s", name);
		at += version.vd_next;
	}
	return 0;
}

/*
 * Whoever copies the libdtrace that ldd names gets the front. For a library that is reached through
 * a link, the loader takes the link's folder for $ORIGIN.
 */
static int check_needs(Elf *elf, const GElf_Shdr *header, Elf_Data *data, struct error *err)
{
	GElf_Dyn entry;

	for (int i = 0; gelf_getdyn(data, i, &entry); i++) {
		const char *text = NULL;

		if (entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH ||
		    entry.d_tag == DT_NEEDED)
			text = elf_strptr(elf, header->sh_link, entry.d_un.d_val);
		if (text && strcmp(text, DTCACHE_REAL_SONAME) == 0)
			return fail(err, EEXIST,
				    "is a copy of our front, and no libdtrace: remove it, and run "
				    "ldconfig");
		if (text && (strstr(text, "$ORIGIN") || strstr(text, "${ORIGIN}")))
			return fail(err, ERR_UNSUPPORTED, "finds its own libraries by $ORIGIN");
	}
	return 0;
}

int fit_check(const char *path, const struct blob *front, struct error *err)
{
	auto_close int fd = file_open(path, err);
	Elf *elf = fd >= 0 && elf_version(EV_CURRENT) ? elf_begin(fd, ELF_C_READ, NULL) : NULL;
	GElf_Shdr header;
	int ret = 0;

	if (elf_kind(elf) != ELF_K_ELF)
		ret = fail(err, ERR_DAMAGED, "cannot be read as a library");
	for (Elf_Scn *section = NULL; !ret && (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header))
			continue;
		if (header.sh_type == SHT_GNU_verdef)
			ret = check_versions(elf, &header, elf_getdata(section, NULL), front, err);
		else if (header.sh_type == SHT_DYNAMIC)
			ret = check_needs(elf, &header, elf_getdata(section, NULL), err);
	}
	elf_end(elf);
	return ret;
}

/* These fields have the same place in every class of ELF file. */
bool fit_is_foreign(const char *path, const struct blob *front)
{
	auto_close int fd = file_open(path, IGNORED);
	Elf64_Ehdr theirs, ours;

	if (fd < 0 || read(fd, &theirs, sizeof(theirs)) != sizeof(theirs) ||
	    memcmp(theirs.e_ident, ELFMAG, SELFMAG) != 0 || front->size < sizeof(ours))
		return false;
	memcpy(&ours, front->data, sizeof(ours));
	return theirs.e_ident[EI_CLASS] != ours.e_ident[EI_CLASS] ||
	       theirs.e_machine != ours.e_machine;
}
