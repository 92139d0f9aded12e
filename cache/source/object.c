// SPDX-License-Identifier: MIT
#include "cache/source/object.h"

#include <gelf.h>
#include <stdio.h>

#include "cache/base/bytes.h"
#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "cache/base/once.h"
#include "cache/base/reserved.h"
#include "cache/btf/header.h"
#include "cache/source/notes.h"
#include "cache/source/section.h"

static void end_elf(Elf **elf)
{
	elf_end(*elf);
}

static void choose_elf_version(void)
{
	elf_version(EV_CURRENT);
}

static void start_libelf(void)
{
	static struct once once;

	once_run(&once, choose_elf_version);
}

static int bad_elf(const char *path, struct error *err)
{
	return fail(err, ERR_MALFORMED, "%s: the ELF file is damaged or cut short: %s", path,
		    elf_errmsg(-1));
}

static int copy_section(Elf_Scn *section, const GElf_Shdr *header, const char *path,
			struct blob *out, struct error *err)
{
	const Elf_Data *data;

	if (header->sh_size > LIMIT_BTF_SIZE)
		return fail(err, ERR_LIMIT, "%s: the BTF is larger than the limit of %u MiB", path,
			    LIMIT_BTF_SIZE / MIB);
	if (header->sh_type == SHT_NOBITS)
		return fail(err, ERR_MALFORMED,
			    "%s: is a separate debug file, whose .BTF section is empty: name the "
			    "kernel or the module itself",
			    path);
	if (out->size)
		return 0;
	data = elf_rawdata(section, NULL);
	if (!data)
		return bad_elf(path, err);
	return blob_append(out, data->d_buf, data->d_size) ? fail_memory(err, path) : 0;
}

/* Gives the first word of the value of @key, if .modinfo has it and it fits. */
static void read_module_info(Elf_Scn *section, const char *key, char *out, size_t size)
{
	const Elf_Data *data = elf_rawdata(section, NULL);
	const size_t start = strlen(key);

	for (size_t at = 0, length; data && data->d_buf && at < data->d_size; at += length + 1) {
		const char *text = (const char *)data->d_buf + at, *space;
		size_t end;

		length = strnlen(text, data->d_size - at);
		space = memchr(text, ' ', length);
		end = space ? (size_t)(space - text) : length;
		if (end > start && end - start < size && memcmp(text, key, start) == 0)
			snprintf(out, size, "%.*s", (int)(end - start), text + start);
	}
}

/* The vDSOs inside a vmlinux have build-ids too, but theirs are not in its note sections. */
static int read_sections(Elf *elf, const char *path, struct btf_object *out, struct error *err)
{
	size_t names, count;
	GElf_Ehdr file;
	int ret = 0;

	if (!elf || !gelf_getehdr(elf, &file) || elf_getshdrnum(elf, &count))
		return bad_elf(path, err);
	if (!count && file.e_shoff)
		return fail(err, ERR_MALFORMED,
			    "%s: the ELF file is cut short: its section headers are missing", path);
	if (elf_getshdrstrndx(elf, &names))
		return bad_elf(path, err);

	for (Elf_Scn *section = elf_nextscn(elf, NULL); !ret && section;
	     section = elf_nextscn(elf, section)) {
		GElf_Shdr header;
		const char *name = section_read_header(elf, section, &header);

		if (!name)
			return bad_elf(path, err);
		if (strcmp(name, ".BTF") == 0) {
			ret = copy_section(section, &header, path, &out->btf, err);
		} else if (strcmp(name, ".BTF.base") == 0) {
			ret = copy_section(section, &header, path, &out->distilled_base, err);
		} else if (strcmp(name, ".modinfo") == 0 && header.sh_size <= MIB) {
			read_module_info(section, "name=", out->module_name, MODULE_NAME_SIZE);
			read_module_info(section, "vermagic=", out->release, RELEASE_SIZE);
		} else if (strcmp(name, INDEX_SECTION_NAME) == 0) {
			ret = fail(err, ERR_IS_ENTRY,
				   "%s: is an entry of dtrace-cache, which holds CTF and no BTF: "
				   "name the kernel that it was made from",
				   path);
		} else if (header.sh_type == SHT_NOTE && header.sh_size <= MIB &&
			   !out->build_id.size) {
			const Elf_Data *data = elf_rawdata(section, NULL);

			if (!data)
				return bad_elf(path, err);
			notes_find_build_id(data->d_buf, data->d_size,
					    file.e_ident[EI_DATA] == ELFDATA2MSB, &out->build_id);
		}
	}
	if (!ret && out->visitor)
		out->visitor->visit(out->visitor->arg, elf, out, path);
	if (!ret && !out->btf.size)
		return fail(err, ERR_NO_BTF, "%s: has no BTF", path);
	return ret;
}

#define SIGN(offset, magic) offset, magic, sizeof(magic) - 1

int object_check_container(const struct blob *bytes, const char *path, struct error *err)
{
	static const struct {
		size_t offset;
		const char *magic;
		size_t size;
		const char *what;
	} known[] = {
		{ SIGN(257, "ustar"), "a tar archive: unpack it, and name the file inside" },
		{ SIGN(0, "!<arch>\ndebian"), "a Debian package: unpack it with dpkg-deb -x, and "
					      "name that directory with --root" },
		{ SIGN(0, "\xed\xab\xee\xdb"),
		  "an RPM package: unpack it with rpm2cpio, and name that directory with --root" },
		{ SIGN(0, "07070"),
		  "a cpio archive, such as an initramfs: name the kernel itself" },
		{ SIGN(0, "PK\3\4"), "a zip archive: unpack it, and name the file inside" },
		{ SIGN(0, "\xeb\x3e\x62\xd7\xa4\xf2\x47\x8b"),
		  "a CTF archive, which holds no BTF: name the kernel itself" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(known) && !btf_has_magic(bytes->data, bytes->size); i++) {
		if (range_fits(known[i].offset, known[i].size, bytes->size) &&
		    memcmp(bytes->data + known[i].offset, known[i].magic, known[i].size) == 0)
			return fail(err, ERR_MALFORMED, "%s: is %s", path, known[i].what);
	}
	return 0;
}

bool object_is_elf(const uint8_t *data, size_t size)
{
	return size >= SELFMAG && memcmp(data, ELFMAG, SELFMAG) == 0;
}

int object_from_elf(const struct blob *bytes, const char *path, struct btf_object *out,
		    struct error *err)
{
	cleanup(end_elf) Elf *elf = NULL;

	start_libelf();
	elf = elf_memory((char *)bytes->data, bytes->size);
	return read_sections(elf, path, out, err);
}

int object_load(const char *path, object_reader *other, struct btf_object *out, struct error *err)
{
	auto_close int fd = file_open(path, err);
	auto_blob struct blob bytes = { 0 };
	cleanup(end_elf) Elf *elf = NULL;
	uint8_t magic[SELFMAG];
	size_t size = 0;
	ssize_t got = 1;
	int ret;

	if (fd < 0)
		return fd;
	for (; got && size < sizeof(magic); size += got) {
		got = TEMP_FAILURE_RETRY(
			pread(fd, magic + size, sizeof(magic) - size, (off_t)size));
		if (got < 0)
			return fail_errno(err, "%s: cannot read", path);
	}

	/* An unstripped vmlinux is mostly DWARF, of which libelf reads nothing. */
	if (object_is_elf(magic, size)) {
		start_libelf();
		elf = elf_begin(fd, ELF_C_READ, NULL);
		return read_sections(elf, path, out, err);
	}
	if (!other && !btf_has_magic(magic, size) && strstr(basename(path), ".ko."))
		return fail(
			err, ERR_UNSUPPORTED,
			"%s: is compressed, which only the dtrace-cache command reads: unpack it",
			path);
	if (!other || btf_has_magic(magic, size)) {
		ret = file_read(fd, path, LIMIT_BTF_SIZE, &out->btf, err);
		if (ret)
			return ret;
		return object_check_container(&out->btf, path, err);
	}
	ret = file_read(fd, path, LIMIT_UNPACKED_SIZE, &bytes, err);
	if (ret)
		return ret;
	return other(&bytes, path, out, err);
}

void object_free(struct btf_object *object)
{
	blob_free(&object->btf);
	blob_free(&object->distilled_base);
}
