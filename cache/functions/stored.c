// SPDX-License-Identifier: MIT
#include "cache/functions/stored.h"

#include "cache/base/file.h"
#include "cache/store/publish.h"
#include "cache/upkeep/prune.h"

static void load_file(stored_pieces *out, const struct store *store, int dir, const char *file,
		      const struct build_id *kernel, const struct log *log)
{
	cleanup(pieces_free) struct pieces pieces = { 0 };
	struct file_name name;
	const char *rest = file_name_parse(file, &name);
	struct error err;

	if (!rest || *rest || name.kind != FILE_PIECES || name.version != FORMAT_VERSION ||
	    !build_id_equal(&name.key.build_id, kernel))
		return;
	if (catalog_read_pieces(store, dir, file, &name, &pieces, &err))
		log_warn(log, "traceable functions: skipped %s", err.text);
	else if (vector_push(out, pieces) == 0)
		pieces = (struct pieces){ 0 };
}

void stored_pieces_load(stored_pieces *out, const struct context *context,
			const struct build_id *kernel)
{
	char prefix[HEX_SIZE(BUILD_ID_MAX)];

	hex_format(prefix, kernel->bytes, kernel->size);
	for (size_t i = 0; i < context->stores.count; i++) {
		const struct store *store = &context->stores.list[i];
		auto_vector stored_file_list files = { 0 };
		struct error unused;
		auto_close int dir = store_open(store, &unused);

		if (dir >= 0)
			store_list(store, dir, prefix, &files, &unused);
		/* Backwards, so that the file which writers correct comes before any add-on. */
		for (size_t left = files.count; left; left--)
			load_file(out, store, dir, files.items[left - 1].name, kernel,
				  &context->log);
	}
}

void stored_pieces_free(stored_pieces *stored)
{
	for_each(pieces, stored)
		pieces_free(pieces);
	vector_free(stored);
}

const struct piece *stored_pieces_find(const stored_pieces *stored, const struct piece_id *id)
{
	for_each(pieces, stored) {
		const struct piece *piece = pieces_find(pieces, id);

		if (piece)
			return piece;
	}
	return NULL;
}

static int choose_new(const struct context *context, const struct pieces *pieces,
		      enum save_mode mode, struct pieces *out)
{
	cleanup(stored_pieces_free) stored_pieces stored = { 0 };
	struct context quiet = *context;

	quiet.log = silent_log;
	stored_pieces_load(&stored, &quiet, &pieces->kernel);
	for_each(piece, &pieces->list) {
		const struct piece *known = stored_pieces_find(&stored, &piece->id);

		if (known && (mode == SAVE_MISSING || piece_lines_equal(known, piece)))
			continue;
		if (pieces_borrow(out, piece))
			return -ENOMEM;
	}
	return 0;
}

/* Encodes the store's file @name with the pieces of @fresh added. */
static int merge(const struct store *store, int dir, const struct file_name *name,
		 const struct pieces *fresh, struct blob *out, struct error *err)
{
	cleanup(pieces_free) struct pieces all = { 0 };
	char file[FILE_NAME_SIZE];
	struct hash checksum;
	int ret = catalog_read_pieces(store, dir, file_name_format(file, name), name, &all, err);

	if (ret)
		pieces_free(&all);
	ret = catalog_check_replaceable(ret, err);
	if (ret)
		return ret;
	all.kernel = fresh->kernel;
	if (*fresh->release)
		memcpy(all.release, fresh->release, sizeof(all.release));
	for_each(piece, &fresh->list) {
		if (pieces_borrow(&all, piece))
			return fail_memory(err, store->path);
	}
	return pieces_encode(&all, out, &checksum) ? fail_memory(err, store->path) : 0;
}

static int publish_in_store(const struct context *context, const struct store *store, int dir,
			    const struct file_name *name, const struct blob *bytes,
			    struct error *err)
{
	/* A trace is waiting, and a file that a power cut has torn is only a miss. */
	const struct file_contents contents = { &(struct iovec){ bytes->data, bytes->size }, 1,
						.mode = 0644, .skip_fsync = true };
	char file[FILE_NAME_SIZE];
	auto_free char *path = path_join(store->path, file_name_format(file, name));
	auto_close int fd = -1;

	if (!path)
		return fail_memory(err, store->path);
	fd = publish(dir, file, path, &contents, err);
	if (fd < 0)
		return fd;
	log_debug(&context->log, "traceable functions: published %s", path);
	prune_after_write(&context->stores, store, dir,
			  &(struct write_info){ { path, &name->key },
						.max_size = context->settings.max_size },
			  &context->log);
	return 0;
}

static int save(const struct context *context, const struct pieces *pieces, enum save_mode mode,
		struct error *err)
{
	const struct file_name name = { .key.build_id = pieces->kernel, .kind = FILE_PIECES };
	cleanup(pieces_free) struct pieces fresh = { .kernel = pieces->kernel };
	auto_blob struct blob bytes = { 0 };
	const struct store *store;
	auto_close int dir = -1;
	int ret;

	memcpy(fresh.release, pieces->release, sizeof(fresh.release));
	if (choose_new(context, pieces, mode, &fresh))
		return fail_memory(err, "the pieces");
	if (!fresh.list.count)
		return 0;
	dir = stores_open_writable(&context->stores, &store, err);
	if (dir < 0)
		return dir;
	prune_leftovers(store, dir, &context->log);
	ret = merge(store, dir, &name, &fresh, &bytes, err);
	if (ret)
		return ret;
	return publish_in_store(context, store, dir, &name, &bytes, err);
}

void stored_pieces_save(const struct context *context, const struct pieces *pieces,
			enum save_mode mode)
{
	struct error err;

	if (save(context, pieces, mode, &err))
		log_warn(&context->log, "traceable functions: not saved: %s", err.text);
}

int pieces_write_into(const char *dir, const struct pieces *pieces, bool as_add_on,
		      struct error *err)
{
	struct file_name name = { .key.build_id = pieces->kernel, .kind = FILE_PIECES };
	auto_blob struct blob bytes = { 0 };
	auto_free char *path = NULL;
	char file[FILE_NAME_SIZE];
	auto_close int fd = -1;
	struct hash checksum;

	if (pieces_encode(pieces, &bytes, &checksum))
		return fail_memory(err, dir);
	if (as_add_on)
		name.add_on_id = checksum;
	path = path_join(dir, file_name_format(file, &name));
	if (!path)
		return fail_memory(err, dir);
	fd = publish_at(path,
			&(struct file_contents){ &(struct iovec){ bytes.data, bytes.size }, 1,
						 .mode = 0644 },
			err);
	return fd < 0 ? fd : 0;
}
