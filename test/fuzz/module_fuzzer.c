// SPDX-License-Identifier: MIT
/*
 * Modules' files, and their inventories. Whatever piece is made of one must survive being stored.
 */
#include "cache/functions/maker.h"
#include "test/fuzz/layout.h"
#include "test/fuzz/target.h"
#include "tools/kernel/image/inventory.h"

static void visit(void *maker, struct Elf *elf, const struct btf_object *object, const char *path)
{
	cleanup(inventory_free) struct inventory inventory = { 0 };
	struct error unused;

	((struct piece_maker *)maker)->visitor.visit(maker, elf, object, path);
	inventory_of_module(elf, object, &seed_layout, path, &inventory, &unused);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	cleanup(piece_maker_free) struct piece_maker maker;
	const struct object_visitor visitor = { visit, &maker };
	cleanup(object_free) struct btf_object object = { .visitor = &visitor };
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
