// SPDX-License-Identifier: MIT
/*
 * Files of pieces, whose checksum is made to hold, and the kernel's list and symbols. A list that
 * can be split must be joined to as many bytes.
 */
#include "cache/functions/join.h"
#include "test/fuzz/target.h"

#define CHECKSUM_OFFSET 8
#define CHECKED_FROM (CHECKSUM_OFFSET + sizeof(struct hash))

static void try_file(const uint8_t *data, size_t size)
{
	cleanup(kernel_state_free) struct kernel_state state = { 0 };
	cleanup(pieces_free) struct pieces pieces = { 0 };
	auto_blob struct blob bytes = { 0 }, list = { 0 };
	struct hash checksum;
	struct error err;

	if (size < CHECKED_FROM || blob_append(&bytes, data, size))
		return;
	checksum = hash_bytes(data + CHECKED_FROM, size - CHECKED_FROM);
	memcpy(bytes.data + CHECKSUM_OFFSET, &checksum, sizeof(checksum));
	if (pieces_decode(&bytes, "pieces", NULL, &pieces, &err))
		return;
	for_each(piece, &pieces.list) {
		if (vector_push(&state.modules, (struct loaded_module){ .id = piece->id }))
			return;
	}
	if (!pieces_find_name(&pieces, vmlinux_piece_id.name))
		pieces_borrow(&pieces, &(struct piece){ .id = vmlinux_piece_id });
	if (pieces_find(&pieces, &vmlinux_piece_id))
		pieces_join(&pieces, &state, &list, &err);
}

static void try_list(const uint8_t *data, size_t size)
{
	struct loaded_module modules[] = { { .id = { .name = "a", .build_id.size = 1 } },
					   { .id = { .name = "b", .build_id.size = 1 } } };
	struct kernel_state state = { .modules = { .items = modules,
						   .count = ARRAY_SIZE(modules) } };
	cleanup(pieces_free) struct pieces pieces = { 0 };
	auto_blob struct blob text = { 0 }, joined = { 0 };
	struct error err;

	for (size_t i = 0; i < size; i++)
		state.function_count += data[i] == '\n';
	if (blob_append(&text, data, size) || pieces_split(&text, &state, &pieces, &err))
		return;
	if (pieces_join(&pieces, &state, &joined, &err) || joined.size != size)
		abort();
}

/* Where the reads end must make no difference. */
static void try_symbols(const uint8_t *data, size_t size)
{
	cleanup(module_symbols_free) struct module_symbols whole = { 0 }, in_parts = { 0 };

	module_symbols_feed(&whole, data, size);
	for (size_t at = 0; at < size; at += 7)
		module_symbols_feed(&in_parts, data + at, size - at < 7 ? size - at : 7);
	if (module_symbols_hash_of(&whole, "a") != module_symbols_hash_of(&in_parts, "a"))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	try_file(data, size);
	try_list(data, size);
	try_symbols(data, size);
	return 0;
}
