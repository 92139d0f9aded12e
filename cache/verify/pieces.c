// SPDX-License-Identifier: MIT
#include "cache/verify/pieces.h"

#include "cache/functions/maker.h"
#include "cache/kernel/running_list.h"

static int read_from_kernel(const struct context *context, struct pieces *out, struct error *err)
{
	cleanup(running_list_close) struct functions_request request;

	if (running_list_open(&request, context, err))
		return 0;
	return functions_read_pieces(&request, out, err);
}

static int make_from_files(const struct pieces *wanted, struct source *source, unsigned int threads,
			   struct piece_maker *maker, struct error *err)
{
	auto_vector module_list chosen = { 0 }; /* borrows from the source */
	int ret = source_list_modules(source, err);

	if (ret)
		return ret;
	for_each(file, &source->modules) {
		if (pieces_find_name(wanted, file->name) && vector_push(&chosen, *file))
			return fail_memory(err, file->path);
	}
	piece_maker_read_all(maker, &chosen, source->vmlinux.reader, threads);
	return maker->lacked_memory ? fail_memory(err, source->vmlinux.path) : 0;
}

int verify_pieces(const struct pieces *pieces, const char *path, struct source *source,
		  const struct context *context, size_t *compared, struct error *err)
{
	cleanup(piece_maker_free) struct piece_maker truth;
	int ret;

	piece_maker_init(&truth, &context->log);
	if (!build_id_equal(&pieces->kernel, &source->vmlinux.key.build_id))
		return fail(err, ERR_MISMATCH, "%s: has the pieces of another kernel than %s", path,
			    source->vmlinux.path);
	if (source->vmlinux.running)
		ret = read_from_kernel(context, &truth.pieces, err);
	else
		ret = make_from_files(pieces, source, context->threads, &truth, err);
	if (ret)
		return fail(err, -ret, "%s: cannot be compared: %s", path, err->text);
	for_each(piece, &pieces->list) {
		const struct piece *right = pieces_find(&truth.pieces, &piece->id);

		if (!right)
			continue;
		++*compared;
		if (!piece_lines_equal(piece, right))
			return fail(err, ERR_MISMATCH, "%s: the piece of %s differs from %s", path,
				    piece->id.name,
				    source->vmlinux.running ? "the kernel's list" :
							      "the module's file");
	}
	return 0;
}
