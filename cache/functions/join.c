// SPDX-License-Identifier: MIT
#include "cache/functions/join.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#define SUFFIX_SIZE (MODULE_NAME_SIZE + sizeof(" []\n"))

static uint64_t count_lines(const uint8_t *text, size_t size)
{
	uint64_t count = 0;

	for (size_t i = 0; i < size; i++)
		count += text[i] == '\n';
	return count;
}

/* Gives what the kernel appends to the name of each function of @module, and returns its length. */
static size_t make_suffix(char out[SUFFIX_SIZE], const struct loaded_module *module)
{
	return snprintf(out, SUFFIX_SIZE, " [%s]\n", module->id.name);
}

static int append_module(struct blob *out, const struct piece *piece,
			 const struct loaded_module *module, uint64_t *count)
{
	char suffix[SUFFIX_SIZE];
	const size_t suffix_length = make_suffix(suffix, module);

	for (size_t at = 0, length; at < piece->size; at += length + 1, ++*count) {
		const uint8_t *line = piece->lines + at;

		length = (const uint8_t *)memchr(line, '\n', piece->size - at) - line;
		if (blob_append(out, line, length) || blob_append(out, suffix, suffix_length))
			return -ENOMEM;
	}
	return 0;
}

int pieces_join(const struct pieces *pieces, const struct kernel_state *state, struct blob *out,
		struct error *err)
{
	const struct piece *vmlinux = pieces_find(pieces, &vmlinux_piece_id);
	uint64_t count = count_lines(vmlinux->lines, vmlinux->size);

	if (blob_append(out, vmlinux->lines, vmlinux->size))
		return fail_memory(err, KERNEL_LIST_NAME);
	for_each(module, &state->modules) {
		if (append_module(out, pieces_find(pieces, &module->id), module, &count))
			return fail_memory(err, KERNEL_LIST_NAME);
	}
	if (count != state->function_count)
		return fail(err, ERR_MISMATCH,
			    "the pieces have %" PRIu64 " lines for %" PRIu64 " functions", count,
			    state->function_count);
	return 0;
}

/*
 * ftrace knows a module's functions before the kernel can name them or lists that module. Their
 * lines have no module's name, and so may follow vmlinux's as if they were its own. They have an
 * address or the offset 0, which the remains of a weak function never have.
 */
static bool ends_in_unnamed_function(const uint8_t *text, size_t size)
{
	const uint8_t *newline = memrchr(text, '\n', size - 1);
	const uint8_t *start = newline ? newline + 1 : text;
	char last[sizeof(INVALID_FUNCTION_PREFIX "0")] = "";

	memcpy(last, start, MIN(sizeof(last) - 1, (size_t)(text + size - start)));
	return strncmp(last, "0x", 2) == 0 || strcmp(last, INVALID_FUNCTION_PREFIX "0") == 0;
}

int pieces_add_vmlinux(struct pieces *pieces, const struct blob *text, struct error *err)
{
	const size_t size = kernel_list_vmlinux_size(text);
	auto_blob struct blob lines = { 0 };

	if (!size)
		return fail(err, ERR_MALFORMED, "the kernel's list has no line of vmlinux");
	if (ends_in_unnamed_function(text->data, size))
		return fail(err, EAGAIN, "the kernel's list has a function that it cannot name");
	if (blob_append(&lines, text->data, size) || pieces_add(pieces, &vmlinux_piece_id, &lines))
		return fail_memory(err, KERNEL_LIST_NAME);
	return 0;
}

/* Takes the run of @module's lines at the offset @at, if there is one, and moves @at past it. */
static int take_run(const struct blob *text, size_t *at, const struct loaded_module *module,
		    struct blob *lines)
{
	char suffix[SUFFIX_SIZE];
	const size_t suffix_length = make_suffix(suffix, module);

	while (*at < text->size) {
		const uint8_t *line = text->data + *at;
		const size_t length =
			(const uint8_t *)memchr(line, '\n', text->size - *at) + 1 - line;

		if (length <= suffix_length ||
		    memcmp(line + length - suffix_length, suffix, suffix_length) != 0)
			break;
		if (blob_append(lines, line, length - suffix_length) || blob_append(lines, "\n", 1))
			return -ENOMEM;
		*at += length;
	}
	return 0;
}

/* Modules that were loaded at the same time may be in any order, so each is tried. */
static int split_next_module(const struct blob *text, size_t *at, const struct kernel_state *state,
			     struct pieces *out, struct error *err)
{
	for_each(module, &state->modules) {
		auto_blob struct blob lines = { 0 };

		if (take_run(text, at, module, &lines))
			return fail_memory(err, KERNEL_LIST_NAME);
		if (!lines.size)
			continue;
		if (pieces_find(out, &module->id))
			break;
		if (module->id.build_id.size && pieces_add(out, &module->id, &lines))
			return fail_memory(err, KERNEL_LIST_NAME);
		return 0;
	}
	return fail(err, EAGAIN, "the kernel's list has lines of a module that has come and gone");
}

int pieces_split(const struct blob *text, const struct kernel_state *state, struct pieces *out,
		 struct error *err)
{
	const uint64_t count = count_lines(text->data, text->size);
	size_t at;
	int ret;

	if (!count || count != state->function_count || text->data[text->size - 1] != '\n')
		return fail(err, EAGAIN,
			    "the kernel's list has %" PRIu64 " whole lines for %" PRIu64
			    " functions",
			    count, state->function_count);
	at = kernel_list_vmlinux_size(text);
	ret = pieces_add_vmlinux(out, text, err);
	while (!ret && at < text->size)
		ret = split_next_module(text, &at, state, out, err);
	if (ret)
		return ret;
	for_each(module, &state->modules) {
		if (module->id.build_id.size && !pieces_find(out, &module->id) &&
		    pieces_borrow(out, &(struct piece){ .id = module->id }))
			return fail_memory(err, KERNEL_LIST_NAME);
	}
	return 0;
}
