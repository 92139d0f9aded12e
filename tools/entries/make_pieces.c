// SPDX-License-Identifier: MIT
#include "tools/entries/make_pieces.h"

#include "cache/functions/state.h"
#include "cache/functions/stored.h"
#include "cache/upkeep/catalog.h"
#include "tools/cli/output.h"
#include "tools/kernel/package/running_list.h"
#include "tools/kernel/package/unwrap.h"
#include "tools/kernel/target.h"

int make_pieces_of_loaded(const struct options *options, struct piece_maker *maker,
			  struct error *err)
{
	cleanup(module_list_free) module_list installed = { 0 };
	auto_vector loaded_module_list loaded = { 0 };
	auto_vector module_list chosen = { 0 }; /* borrows from those installed */
	int ret = loaded_modules_read(&loaded, err);

	if (!ret && loaded.count)
		ret = target_list_modules(options, &installed, err);
	if (ret)
		return ret;
	for_each(module, &loaded) {
		const struct module_file *file = module_list_find(&installed, module->id.name);

		if (file)
			xpush(&chosen, *file);
	}
	piece_maker_read_all(maker, &chosen, image_read_compressed, options->jobs);
	return 0;
}

void drop_refused_pieces(const struct plan *plan, struct pieces *pieces)
{
	size_t lacking = 0;

	for_each(module, &plan->modules) {
		if (module->state == MODULE_LEFT_OUT && module->error != -ERR_NO_BTF)
			pieces_remove(pieces, module->file->name);
		else if (!pieces_find_name(pieces, module->file->name))
			lacking++;
	}
	/* Where no module has one, the source or its architecture is of a kind that gives none. */
	if (lacking && pieces->list.count)
		complain("%zu of %zu modules have no piece of the list of traceable functions; "
			 "DTRACE_CACHE_DEBUG=1 says why",
			 lacking, plan->modules.count);
}

/* The store has one piece for each module, and until it is reloaded a trace needs the old one. */
static void drop_builds_not_yet_loaded(struct pieces *pieces)
{
	cleanup(catalog_free) struct catalog catalog = { 0 };
	auto_vector loaded_module_list loaded = { 0 };

	if (!catalog_is_running(&catalog, &(struct key){ .build_id = pieces->kernel }) ||
	    loaded_modules_read(&loaded, IGNORED))
		return;
	for_each(module, &loaded) {
		const struct piece *piece = pieces_find_name(pieces, module->id.name);

		if (piece && !build_id_equal(&piece->id.build_id, &module->id.build_id))
			pieces_remove(pieces, module->id.name);
	}
}

/* Without root or tracefs the list cannot be read. That is common, and only logged. */
static void save_running(const struct context *context, bool afresh)
{
	cleanup(running_list_close) struct functions_request request;
	cleanup(pieces_free) struct pieces pieces = { 0 };
	auto_blob struct blob text = { 0 };
	struct error err;
	int ret = running_list_open(&request, context, &err);

	if (!ret && afresh)
		ret = functions_read_pieces(&request, &pieces, &err);
	else if (!ret)
		ret = functions_get(&request, &text, &err);
	if (ret)
		log_debug(&context->log, "traceable functions: not saved: %s", err.text);
	else if (afresh)
		stored_pieces_save(context, &pieces, SAVE_DIFFERENT);
}

static bool is_running(const struct options *options, const struct vmlinux *vmlinux)
{
	cleanup(catalog_free) struct catalog catalog = { 0 };

	/* A hook must not keep an installation waiting. */
	return vmlinux->running || (options->kernel && !(options->given & OPTION(HOOK)) &&
				    catalog_is_running(&catalog, &vmlinux->key));
}

/* Whoever names a single file gets the entry alone. */
static int save_to_output(const struct options *options, const struct pieces *pieces)
{
	struct error err;
	struct stat st;

	if (!pieces->list.count || stat(options->output, &st) || !S_ISDIR(st.st_mode))
		return EXIT_SUCCESS;
	if (pieces_write_into(options->output, pieces, options->given & OPTION(ADD_ON), &err))
		return complain("%s", err.text);
	return EXIT_SUCCESS;
}

int save_pieces(const struct options *options, const struct context *context,
		const struct vmlinux *vmlinux, struct piece_maker *maker, bool afresh)
{
	struct pieces *pieces = &maker->pieces;

	if (maker->out_of_memory)
		out_of_memory();
	if (!vmlinux->key.build_id.size)
		return EXIT_SUCCESS;
	pieces->kernel = vmlinux->key.build_id;
	memcpy(pieces->release, vmlinux->release, sizeof(pieces->release));
	if (options->output)
		return save_to_output(options, pieces);
	drop_builds_not_yet_loaded(pieces);
	if (pieces->list.count)
		stored_pieces_save(context, pieces, afresh ? SAVE_DIFFERENT : SAVE_MISSING);
	if (is_running(options, vmlinux))
		save_running(context, afresh);
	return EXIT_SUCCESS;
}
