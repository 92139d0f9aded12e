// SPDX-License-Identifier: MIT
/* Modules' files. Whatever piece is made of one must survive being stored. */
#include "cache/functions/maker.h"
#include "test/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	cleanup(piece_maker_free) struct piece_maker maker;
	cleanup(object_free) struct btf_object object = { .visitor = &maker.visitor };
	cleanup(pieces_free) struct pieces again = { 0 };
	auto_blob struct blob file = { 0 }, stored = { 0 };
	struct hash checksum;
	struct error err;

	piece_maker_init(&maker, &silent_log);
	if (blob_append(&file, data, size))
		return 0;
	object_from_elf(&file, "module", &object, &err);
	if (pieces_encode(&maker.pieces, &stored, &checksum) ||
	    pieces_decode(&stored, "pieces", NULL, &again, &err))
		abort();
	for_each(piece, &maker.pieces.list) {
		const struct piece *read = pieces_find(&again, &piece->id);

		if (!read || !piece_lines_equal(read, piece))
			abort();
	}
	return 0;
}
