// SPDX-License-Identifier: MIT
/*
 * Stands in front of libctf. The "archive" that a steered handle gets is our record of that handle,
 * and its members are the dictionaries of a session.
 */
#include <string.h>

#include "cache/base/log.h"
#include "cache/lookup/lookup.h"
#include "libdtrace/adapter/debian.h"
#include "libdtrace/adapter/environment.h"
#include "libdtrace/adapter/next.h"
#include "libdtrace/lock.h"

static void *refuse(int *error, int code)
{
	if (error)
		*error = code;
	return NULL;
}

/* If this fails, DTrace converts the BTF itself, as it does without an archive. */
static ctf_archive_t *open_archive(struct handle *handle, int *error)
{
	const struct dtcache_opts opts = { .sz = sizeof(opts),
					   .btfpath = handle->btfpath ?: "",
					   .cache_dir = environment_restore() };

	if (!handle->session)
		handle->session = dtcache_open(&opts);
	if (!handle->session || !dtcache_dict(handle->session, "vmlinux")) {
		log_debug(&default_log, "adapter: standing aside: %s", dtcache_errmsg());
		dtcache_close(take_ptr(handle->session));
		return refuse(error, ENOENT);
	}
	log_debug(&default_log, TAKEN_MESSAGE);
	return (ctf_archive_t *)handle;
}

static struct handle *handle_of(const ctf_archive_t *archive)
{
	for_each_handle(handle) {
		if ((const ctf_archive_t *)handle == archive)
			return handle;
	}
	return NULL;
}

INTERPOSED ctf_archive_t *ctf_arc_open(const char *path, int *error)
{
	LOCK_SCOPE();

	for_each_handle(handle) {
		if (handle->steered && strcmp(path, handle->stub.path) == 0)
			return open_archive(handle, error);
	}
	/* libctf-nobfd lacks the function; a caller could have found ours by a weak reference. */
	return NEXT(ctf_arc_open) ? NEXT(ctf_arc_open)(path, error) : refuse(error, ENOSYS);
}

INTERPOSED ctf_archive_t *ctf_arc_bufopen(const ctf_sect_t *ctf, const ctf_sect_t *symbols,
					  const ctf_sect_t *strings, int *error)
{
	LOCK_SCOPE();
	uint64_t serial;

	if (!ctf || !ctf->cts_data || !stub_recognize(ctf->cts_data, ctf->cts_size, &serial))
		return NEXT(ctf_arc_bufopen)(ctf, symbols, strings, error);
	for_each_handle(handle) {
		if (handle->steered && (serial == DEBIAN_SERIAL ? debian_is_asking(handle, error) :
								  serial == handle->serial))
			return open_archive(handle, error);
	}
	return refuse(error, ENOENT);
}

/* DTrace crashes on a loaded module that its archive lacks, so every name gets a dictionary. */
INTERPOSED ctf_dict_t *ctf_arc_open_by_name(const ctf_archive_t *archive, const char *name,
					    int *error)
{
	LOCK_SCOPE();
	const struct handle *handle = handle_of(archive);
	ctf_dict_t *dict;

	if (!handle)
		return NEXT(ctf_arc_open_by_name)(archive, name, error);
	/* DTrace asks for a module again only after it has seen modules change. */
	dtcache_update(handle->session);
	dict = dtcache_dict(handle->session, name);
	if (!dict && errno != ENOENT)
		log_debug(&default_log, "adapter: a module gets no types of its own: %s",
			  dtcache_errmsg());
	dict = dict ?: dtcache_empty_dict(handle->session, name);
	if (!dict)
		return refuse(error, errno);
	ctf_ref(dict);
	return dict;
}

/* The session lasts until dtrace_close() returns, when DTrace has closed every dictionary. */
INTERPOSED void ctf_arc_close(ctf_archive_t *archive)
{
	LOCK_SCOPE();

	if (!handle_of(archive))
		NEXT(ctf_arc_close)(archive);
}

/* Without us handles share nothing. These change the parent's count, and lookups write to it. */

INTERPOSED int ctf_import(ctf_dict_t *dict, ctf_dict_t *parent)
{
	LOCK_SCOPE();

	return NEXT(ctf_import)(dict, parent);
}

INTERPOSED void ctf_dict_close(ctf_dict_t *dict)
{
	LOCK_SCOPE();

	NEXT(ctf_dict_close)(dict);
}

INTERPOSED void ctf_file_close(ctf_dict_t *dict)
{
	LOCK_SCOPE();

	NEXT(ctf_file_close)(dict);
}

static bool is_our_parent(const ctf_dict_t *dict)
{
	for_each_handle(handle) {
		if (handle->session && dtcache_dict(handle->session, "shared_ctf") == dict)
			return true;
	}
	return false;
}

/* A name leads libctf to the bare enum, of which DTrace would load 4 bytes whatever its size. */
INTERPOSED ctf_id_t ctf_lookup_by_name(ctf_dict_t *dict, const char *name)
{
	LOCK_SCOPE();
	ctf_id_t id = NEXT(ctf_lookup_by_name)(dict, name);

	if (id != CTF_ERR && is_our_parent(ctf_parent_dict(dict) ?: dict))
		return lookup_true_size(dict, id);
	return id;
}

/*
 * In libctf 2.40 a failed lookup leaves its error on the parent only. DTrace reads the child's, and
 * then refuses symbols that merely have no type. Failing once without the parent sets it.
 */
INTERPOSED ctf_id_t ctf_lookup_variable(ctf_dict_t *dict, const char *name)
{
	LOCK_SCOPE();
	ctf_id_t id = NEXT(ctf_lookup_variable)(dict, name);
	ctf_dict_t *parent = ctf_parent_dict(dict);

	if (id == CTF_ERR && parent && ctf_errno(dict) != ECTF_NOTYPEDAT && is_our_parent(parent)) {
		ctf_import(dict, NULL);
		NEXT(ctf_lookup_variable)(dict, name);
		ctf_import(dict, parent);
	}
	return id;
}
