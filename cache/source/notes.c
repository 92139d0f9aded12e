// SPDX-License-Identifier: MIT
#include "cache/source/notes.h"

#include <elf.h>

#include "cache/base/bytes.h"
#include "cache/base/file.h"
#include "cache/base/limits.h"

bool notes_find_build_id(const uint8_t *notes, size_t size, bool big_endian, struct build_id *out)
{
	for (uint64_t at = 0; range_fits(at, sizeof(Elf32_Nhdr), size);) {
		uint32_t name_size =
			load32(notes + at + offsetof(Elf32_Nhdr, n_namesz), big_endian);
		uint32_t id_size = load32(notes + at + offsetof(Elf32_Nhdr, n_descsz), big_endian);
		uint32_t type = load32(notes + at + offsetof(Elf32_Nhdr, n_type), big_endian);
		uint64_t name = at + sizeof(Elf32_Nhdr), id = name + round_up(name_size, 4);

		if (!range_fits(id, id_size, size))
			break;
		if (type == NT_GNU_BUILD_ID && name_size == sizeof(ELF_NOTE_GNU) &&
		    memcmp(notes + name, ELF_NOTE_GNU, name_size) == 0 && id_size &&
		    id_size <= BUILD_ID_MAX) {
			*out = (struct build_id){ .size = id_size };
			memcpy(out->bytes, notes + id, id_size);
			return true;
		}
		at = id + round_up(id_size, 4);
	}
	return false;
}

int notes_running_build_id(struct build_id *out, struct error *err)
{
	auto_blob struct blob notes = { 0 };
	int ret = file_load("/sys/kernel/notes", MIB, &notes, err);

	*out = (struct build_id){ 0 };
	if (!ret)
		notes_find_build_id(notes.data, notes.size, HOST_IS_BIG_ENDIAN, out);
	return ret == -ENOENT ? 0 : ret;
}
