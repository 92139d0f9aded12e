// SPDX-License-Identifier: MIT
#include "cache/functions/functions.h"

#include <stdio.h>
#include <sys/utsname.h>

#include "cache/functions/join.h"
#include "cache/functions/missing.h"
#include "cache/functions/stored.h"
#include "cache/upkeep/counts.h"

static int read_state(const struct functions_request *request, struct kernel_state *out,
		      struct error *err)
{
	cleanup(module_symbols_free) struct module_symbols own = { 0 };
	const char *off_by = request->context->settings.off_by;

	if (off_by)
		return fail(err, ENOENT, "%s turns the cache off", off_by);
	return kernel_state_read(&request->list, request->symbols ? request->symbols : &own, out,
				 err);
}

static void name_running_kernel(struct pieces *pieces, const struct kernel_state *state)
{
	struct utsname system = { 0 };

	uname(&system);
	pieces->kernel = state->build_id;
	snprintf(pieces->release, sizeof(pieces->release), "%s", system.release);
}

/* Borrows what @stored has of the pieces that @state needs. Returns -ENOENT if that is not all. */
static int gather(const stored_pieces *stored, const struct kernel_state *state, struct pieces *out,
		  struct error *err)
{
	const size_t needed = 1 + state->modules.count;
	const char *missing = NULL;

	for (size_t i = 0; i < needed; i++) {
		const struct piece_id *id = i ? &state->modules.items[i - 1].id : &vmlinux_piece_id;
		const struct piece *piece = stored_pieces_find(stored, id);

		if (i && !id->build_id.size)
			return fail(err, ERR_UNSUPPORTED, "the module %s has no build-id",
				    id->name);
		if (piece && pieces_borrow(out, piece))
			return fail_memory(err, id->name);
		if (!piece && !missing)
			missing = id->name;
	}
	if (missing)
		return fail(err, ENOENT, "no store has %zu of the %zu pieces, such as that of %s",
			    needed - out->list.count, needed, missing);
	return 0;
}

/*
 * Makes the pieces that @found lacks, and joins all. The new ones are saved only if the result has
 * as many lines as ftrace counts.
 */
static int make_and_join(const struct functions_request *request, const struct kernel_state *state,
			 struct pieces *found, struct blob *kernels_text, struct blob *out,
			 struct error *err)
{
	const struct context *context = request->context;
	const struct missing_request missing = { &request->list, state, found, context,
						 request->get_reader };
	cleanup(piece_maker_free) struct piece_maker maker;
	int ret;

	piece_maker_init(&maker, &context->log);
	ret = missing_pieces_make(&missing, &maker, kernels_text, err);
	if (ret)
		return ret;
	for_each(piece, &maker.pieces.list) {
		if (pieces_borrow(found, piece))
			return fail_memory(err, piece->id.name);
	}
	ret = pieces_join(found, state, out, err);
	if (ret)
		return ret;
	log_debug(&context->log, "traceable functions: made %zu of the %zu pieces",
		  maker.pieces.list.count, found->list.count);
	name_running_kernel(&maker.pieces, state);
	stored_pieces_save(context, &maker.pieces, SAVE_DIFFERENT);
	return 0;
}

static void count(const struct functions_request *request, bool hit)
{
	if (request->is_counted)
		counts_add_list(&request->context->stores, hit);
}

/* @kernels_text gets what is read of the kernel's list, so that nothing is read twice. */
static int get_from_pieces(const struct functions_request *request,
			   const struct kernel_state *state, struct blob *kernels_text,
			   struct blob *out, struct error *err)
{
	const struct log *log = &request->context->log;
	cleanup(stored_pieces_free) stored_pieces stored = { 0 };
	cleanup(pieces_free) struct pieces found = { 0 };
	bool is_lacking;
	int ret;

	stored_pieces_load(&stored, request->context, &state->build_id);
	ret = gather(&stored, state, &found, err);
	is_lacking = ret == -ENOENT;
	if (!ret)
		ret = pieces_join(&found, state, out, err);
	count(request, !ret);
	if (is_lacking) {
		log_debug(log, "traceable functions: miss: %s", err->text);
		return make_and_join(request, state, &found, kernels_text, out, err);
	}
	if (!ret)
		log_debug(log, "traceable functions: hit");
	return ret;
}

/*
 * The kernel lets modules come and go between two reads. It lists them last, so one that has come
 * and gone meanwhile has displaced no other line: it shows only in lines of its own.
 */
static int split_if_unchanged(const struct kernel_list *list, const struct kernel_state *state,
			      const struct blob *text, struct pieces *out, struct error *err)
{
	int ret = kernel_state_check_unchanged(list, state, err);

	if (ret)
		return ret;
	name_running_kernel(out, state);
	return pieces_split(text, state, out, err);
}

int functions_get(const struct functions_request *request, struct blob *out, struct error *err)
{
	const struct context *context = request->context;
	cleanup(kernel_state_free) struct kernel_state state = { 0 };
	cleanup(pieces_free) struct pieces pieces = { 0 };
	auto_blob struct blob text = { 0 };
	int ret = read_state(request, &state, err);

	if (ret) {
		count(request, false);
		return ret;
	}
	if (get_from_pieces(request, &state, &text, out, err) == 0)
		return 0;
	log_debug(&context->log, "traceable functions: reading the kernel's list: %s", err->text);
	blob_free(out);
	ret = kernel_list_read_rest(&request->list, &text, err);
	if (ret)
		return ret;
	/* Whatever is wrong with the text, it is what the caller's own read would have given. */
	if (split_if_unchanged(&request->list, &state, &text, &pieces, err))
		log_warn(&context->log, "traceable functions: not saved: %s", err->text);
	else
		stored_pieces_save(context, &pieces, SAVE_DIFFERENT);
	*out = blob_take(&text);
	return 0;
}

int functions_check_stored(const struct functions_request *request, struct error *err)
{
	cleanup(kernel_state_free) struct kernel_state state = { 0 };
	cleanup(stored_pieces_free) stored_pieces stored = { 0 };
	cleanup(pieces_free) struct pieces found = { 0 };
	auto_blob struct blob text = { 0 };
	int ret = read_state(request, &state, err);

	if (ret)
		return ret;
	stored_pieces_load(&stored, request->context, &state.build_id);
	ret = gather(&stored, &state, &found, err);
	if (ret)
		return ret;
	return pieces_join(&found, &state, &text, err);
}

int functions_read_pieces(const struct functions_request *request, struct pieces *out,
			  struct error *err)
{
	cleanup(kernel_state_free) struct kernel_state state = { 0 };
	auto_blob struct blob text = { 0 };
	int ret = read_state(request, &state, err);

	if (ret)
		return ret;
	ret = kernel_list_read_rest(&request->list, &text, err);
	if (ret)
		return ret;
	return split_if_unchanged(&request->list, &state, &text, out, err);
}
