// SPDX-License-Identifier: MIT
/* ELF notes, and the names of files in a store. */
#include "cache/base/blob.h"
#include "cache/entry/name.h"
#include "cache/source/notes.h"
#include "test/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_free char *name = strndup((const char *)data, size);
	struct file_name parsed;

	for (int big_endian = 0; big_endian < 2; big_endian++) {
		struct build_id id = { 0 };

		if (notes_find_build_id(data, size, big_endian, &id) &&
		    !memmem(data, size, id.bytes, id.size))
			abort();
	}
	file_name_parse(name, &parsed);
	return 0;
}
