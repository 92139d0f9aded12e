// SPDX-License-Identifier: MIT
#include "cache/source/object.h"

#include <gelf.h>
#include <pthread.h>

#include "cache/base/bytes.h"
#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "cache/convert/check.h"
#include "cache/source/notes.h"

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
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, choose_elf_version);
}

static int bad_elf(const char *path, struct error *err)
{
	return fail(err, EINVAL, "%s: the ELF file is damaged or cut short: %s", path,
		    elf_errmsg(-1));
}

static int copy_section(Elf_Scn *section, const GElf_Shdr *header, const char *path,
			struct blob *out, struct error *err)
{
	const Elf_Data *data;

	if (header->sh_size > LIMIT_BTF_SIZE)
		return fail(err, EFBIG, "%s: the BTF is larger than the limit of %u MiB", path,
			    LIMIT_BTF_SIZE / MIB);
	if (header->sh_type == SHT_NOBITS || out->size)
		return 0;
	data = elf_rawdata(section, NULL);
	if (!data)
		return bad_elf(path, err);
	return blob_append(out, data->d_buf, data->d_size) ? fail_memory(err, path) : 0;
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
		return fail(err, EINVAL,
			    "%s: the ELF file is cut short: its section headers are missing", path);
	if (elf_getshdrstrndx(elf, &names))
		return bad_elf(path, err);

	for (Elf_Scn *section = elf_nextscn(elf, NULL); !ret && section;
	     section = elf_nextscn(elf, section)) {
		GElf_Shdr header;
		const char *name = gelf_getshdr(section, &header) ?
					   elf_strptr(elf, names, header.sh_name) :
					   NULL;

		if (!name)
			return bad_elf(path, err);
		if (strcmp(name, ".BTF") == 0) {
			ret = copy_section(section, &header, path, &out->btf, err);
		} else if (strcmp(name, ".BTF.base") == 0) {
			ret = copy_section(section, &header, path, &out->distilled_base, err);
		} else if (header.sh_type == SHT_NOTE && header.sh_size <= MIB &&
			   !out->build_id.size) {
			const Elf_Data *data = elf_rawdata(section, NULL);

			if (!data)
				return bad_elf(path, err);
			notes_find_build_id(data->d_buf, data->d_size,
					    file.e_ident[EI_DATA] == ELFDATA2MSB, &out->build_id);
		}
	}
	if (!ret && !out->btf.size)
		return fail(err, ENODATA, "%s: has no BTF", path);
	return ret;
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
	if (!other || btf_has_magic(magic, size))
		return file_read(fd, path, LIMIT_BTF_SIZE, &out->btf, err);
	return file_read(fd, path, LIMIT_UNPACKED_SIZE, &bytes, err) ?:
								       other(&bytes, path, out, err);
}

void object_free(struct btf_object *object)
{
	blob_free(&object->btf);
	blob_free(&object->distilled_base);
}

struct hash object_hash(const struct btf_object *object)
{
	struct hash both[2] = { hash_bytes(object->btf.data, object->btf.size) };

	if (!object->distilled_base.size)
		return both[0];
	both[1] = hash_bytes(object->distilled_base.data, object->distilled_base.size);
	return hash_bytes(both, sizeof(both));
}
