// SPDX-License-Identifier: MIT
#include "tools/entries/verify_pieces.h"

#include "cache/functions/maker.h"
#include "tools/cli/allocate.h"
#include "tools/kernel/package/running_list.h"

/* The list takes seconds to read. That it cannot be had just now is no fault of a file's. */
static void read_kernel_once(struct piece_verifier *verifier)
{
	cleanup(running_list_close) struct functions_request request = { .list.fd = -1 };
	struct error *why = &verifier->why_none;

	if (verifier->has_tried_kernel)
		return;
	verifier->has_tried_kernel = true;
	if (running_list_open(&request, verifier->context, why) ||
	    functions_read_pieces(&request, &verifier->of_kernel, why))
		pieces_free(&verifier->of_kernel);
	else
		error_set(why, "none of its modules is loaded");
}

static int make_from_files(const struct pieces *wanted, struct source *source, unsigned int threads,
			   struct piece_maker *maker, struct error *err)
{
	auto_vector module_list chosen = { 0 }; /* borrows from the source */
	int ret = source_list_modules(source, err);

	if (ret)
		return ret;
	for_each(file, &source->modules) {
		if (pieces_find_name(wanted, file->name))
			xpush(&chosen, *file);
	}
	piece_maker_read_all(maker, &chosen, source->vmlinux.reader, threads);
	if (maker->out_of_memory)
		out_of_memory();
	return 0;
}

static int compare(const struct pieces *pieces, const char *path, const struct pieces *truth,
		   const char *origin, size_t *compared, struct error *err)
{
	for_each(piece, &pieces->list) {
		const struct piece *right = pieces_find(truth, &piece->id);

		if (!right)
			continue;
		++*compared;
		if (!piece_lines_equal(piece, right))
			return fail(err, ERR_MISMATCH, "%s: the piece of %s differs from %s", path,
				    piece->id.name, origin);
	}
	return 0;
}

int verify_pieces(struct piece_verifier *verifier, const struct pieces *pieces, const char *path,
		  size_t *compared, struct error *err)
{
	struct source *source = verifier->source;
	cleanup(piece_maker_free) struct piece_maker maker;
	int ret;

	piece_maker_init(&maker, &verifier->context->log);
	if (!build_id_equal(&pieces->kernel, &source->vmlinux.key.build_id))
		return fail(err, ERR_MISMATCH, "%s: has the pieces of another kernel than %s", path,
			    source->vmlinux.path);
	if (source->vmlinux.running) {
		read_kernel_once(verifier);
		return compare(pieces, path, &verifier->of_kernel, "the kernel's list", compared,
			       err);
	}
	ret = compare(pieces, path, verifier->of_image, "the kernel's image", compared, err);
	if (!ret)
		ret = make_from_files(pieces, source, verifier->context->threads, &maker, err);
	if (ret)
		return ret;
	error_set(&verifier->why_none, "the source has the file of none of its modules");
	return compare(pieces, path, &maker.pieces, "the module's file", compared, err);
}

void piece_verifier_free(struct piece_verifier *verifier)
{
	pieces_free(&verifier->of_kernel);
}
