// SPDX-License-Identifier: MIT
/* Entries. The index checksum is made to hold, so that what lies behind it is reached. */
#include "cache/entry/entry.h"
#include "cache/lookup/view.h"
#include "test/fuzz/target.h"
#include "test/support/reseal.h"

/*
 * A dictionary whose own checksum fails is never used; the view is tried on its bytes all the same.
 */
static void try_view(const struct blob *bytes)
{
	static const uint16_t magic = CTF_MAGIC;
	const uint8_t *dict = memmem(bytes->data, bytes->size, &magic, sizeof(magic));
	size_t size = dict ? bytes->data + bytes->size - dict : 0;
	auto_blob struct blob view = { 0 };
	ctf_sect_t strings;

	if (size >= sizeof(ctf_header_t) && (dict - bytes->data) % DICTIONARY_ALIGNMENT == 0)
		view_make(dict, size, &view, &strings);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	cleanup(entry_unref) struct entry *entry = NULL;
	auto_blob struct blob bytes = { 0 };
	struct dictionary dictionary;
	struct error err;

	if (blob_append(&bytes, data, size))
		return 0;
	try_view(&bytes);
	reseal(&bytes);
	if (size >= ctf_section_offset(0))
		elf_prefix_make((struct elf_prefix *)bytes.data, index_in(&bytes));
	if (entry_adopt(&bytes, "entry", NULL, &entry, &err))
		return 0;

	entry_check_all(entry, &err);
	for (uint32_t i = 0; i < entry->dictionary_count; i++) {
		if (entry_dictionary(entry, i, &dictionary, &err) == 0 &&
		    dictionary.data + dictionary.size > entry->bytes.data + size)
			abort();
		entry_find(entry, dictionary.name);
	}
	return 0;
}
