// SPDX-License-Identifier: MIT
#include "cache/functions/functions.h"

#include <fcntl.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "cache/base/reserved.h"
#include "cache/functions/state.h"
#include "cache/store/files.h"
#include "cache/store/publish.h"

#define MAGIC "DTFUNCS"

/* It follows the list, so that the list starts its buffer. */
struct trailer {
	char magic[8];
	struct hash boot, state;
	struct hash checksum; /* of the list */
};

int functions_open(struct kernel_list *out, struct error *err)
{
	static const char *const paths[] = { "/sys/kernel/tracing/" FUNCTIONS_LIST_NAME,
					     "/sys/kernel/debug/tracing/" FUNCTIONS_LIST_NAME };

	out->fd = -ENOENT;
	for (size_t i = 0; i < ARRAY_SIZE(paths) && out->fd == -ENOENT; i++) {
		out->path = paths[i];
		out->fd = file_open(out->path, err);
	}
	return out->fd < 0 ? out->fd : 0;
}

static int load(const struct store *store, const struct kernel_state *state, struct blob *out,
		struct error *err)
{
	auto_free char *path = path_join(store->path, FUNCTIONS_FILE_NAME);
	auto_close int dir = path ? store_open(store, err) : fail_memory(err, store->path);
	auto_close int fd = dir < 0 ? dir : store_open_file(dir, FUNCTIONS_FILE_NAME, path, err);
	auto_blob struct blob bytes = { 0 };
	struct trailer trailer = { 0 };
	struct hash checksum;
	struct stat st;
	int ret = fd < 0 ? fd : file_read(fd, path, LIMIT_FUNCTIONS_SIZE, &bytes, err);

	if (ret)
		return ret == -ENOENT ? fail(err, ENOENT, "no copy is saved") : ret;
	if (fstat(fd, &st) || st.st_mode & 077)
		return fail(err, ERR_UNTRUSTED, "%s: other users can read it", path);
	if (bytes.size > sizeof(trailer)) {
		bytes.size -= sizeof(trailer);
		memcpy(&trailer, bytes.data + bytes.size, sizeof(trailer));
	}
	checksum = hash_bytes(bytes.data, bytes.size);
	if (memcmp(trailer.magic, MAGIC, sizeof(MAGIC)) != 0 ||
	    !hash_equal(&trailer.checksum, &checksum))
		return fail(err, ERR_DAMAGED, "%s: damaged", path);
	if (!hash_equal(&trailer.boot, &state->boot))
		return fail(err, ERR_MISMATCH, "%s: saved in another boot", path);
	if (!hash_equal(&trailer.state, &state->hash))
		return fail(err, ERR_MISMATCH, "%s: saved with other modules", path);
	*out = blob_take(&bytes);
	return 0;
}

/* The reason that is kept is that of the first store which has a copy at all. */
static int find(const struct stores *stores, const struct kernel_state *state, struct blob *out,
		struct error *err)
{
	int ret = fail(err, ENOENT, "no copy is saved");

	for (size_t i = 0; i < stores->count && stores->list[i].place != PLACE_PACKAGED; i++) {
		struct error later;
		const int result =
			load(&stores->list[i], state, out, ret == -ENOENT ? err : &later);

		if (!result)
			return 0;
		if (ret == -ENOENT)
			ret = result;
	}
	return ret;
}

static int read_state(const struct kernel_list *list, struct kernel_state *out, struct error *err)
{
	if (geteuid())
		return fail(err, EACCES, "only root has a saved copy");
	return kernel_state_read(list->fd, list->path, out, err);
}

int functions_find(const struct kernel_list *list, const struct stores *stores, struct blob *out,
		   struct error *err)
{
	cleanup(kernel_state_free) struct kernel_state state = { 0 };

	return read_state(list, &state, err) ?: find(stores, &state, out, err);
}

/*
 * The kernel lets modules come and go between two reads. It lists them last, so one that has come
 * and gone meanwhile has displaced no other line: it shows only in lines of its own.
 */
static int check_unchanged(const struct kernel_list *list, const struct kernel_state *before,
			   struct error *err)
{
	cleanup(kernel_state_free) struct kernel_state after = { 0 };
	int ret = read_state(list, &after, err);

	if (!ret && !hash_equal(&before->hash, &after.hash))
		return fail(err, EAGAIN, "the modules changed while it was read");
	return ret;
}

static int save(const struct stores *stores, const struct kernel_state *state,
		const struct blob *text, struct error *err)
{
	struct trailer trailer = { MAGIC, state->boot, state->hash,
				   hash_bytes(text->data, text->size) };
	const struct iovec parts[] = { { text->data, text->size }, { &trailer, sizeof(trailer) } };
	const struct file_contents contents = { parts, ARRAY_SIZE(parts), 0600,
						.for_this_boot = true };
	const struct store *store;
	auto_close int dir = stores_open_writable(stores, &store, err), fd = -1;
	auto_free char *path = dir < 0 ? NULL : path_join(store->path, FUNCTIONS_FILE_NAME);

	if (!path)
		return dir < 0 ? dir : fail_memory(err, store->path);
	publish_remove_leftovers(store, dir, FUNCTIONS_FILE_NAME);
	fd = publish(dir, FUNCTIONS_FILE_NAME, path, &contents, err);
	return fd < 0 ? fd : 0;
}

/* Reads the kernel's list, in the @state that it had just before, and saves it. */
static int read_and_save(const struct kernel_list *list, const struct kernel_state *state,
			 const struct stores *stores, const struct log *log, struct blob *out,
			 struct error *err)
{
	int ret = file_read(list->fd, list->path, LIMIT_FUNCTIONS_SIZE, out, err);

	ret = ret ?: check_unchanged(list, state, err);
	if (ret)
		return ret;
	/* Reading again would not mend these, and would double the wait of every trace. */
	if (kernel_state_check_list(state, out, err) || save(stores, state, out, err))
		log_warn(log, "traceable functions: not saved: %s", err->text);
	else
		log_debug(log, "traceable functions: saved");
	return 0;
}

int functions_get_afresh(const struct kernel_list *list, const struct stores *stores,
			 const struct log *log, struct blob *out, struct error *err)
{
	cleanup(kernel_state_free) struct kernel_state state = { 0 };

	return read_state(list, &state, err) ?: read_and_save(list, &state, stores, log, out, err);
}

int functions_get(const struct kernel_list *list, const struct stores *stores,
		  const struct log *log, struct blob *out, struct error *err)
{
	cleanup(kernel_state_free) struct kernel_state state = { 0 };
	int ret = read_state(list, &state, err);

	if (ret)
		return ret;
	if (find(stores, &state, out, err) == 0) {
		log_debug(log, "traceable functions: hit");
		return 0;
	}
	log_debug(log, "traceable functions: miss: %s", err->text);
	return read_and_save(list, &state, stores, log, out, err);
}
