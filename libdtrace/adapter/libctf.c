// SPDX-License-Identifier: MIT
/*
 * What the adapter takes over from libctf. The "archive" that a steered handle gets is our record
 * of that handle, and its dictionaries are those of a session. DTrace is not given the path of a
 * real archive, because that would go stale when the next module is loaded.
 *
 * Each handle's session has a parent dictionary of its own, so no call of libctf needs a lock.
 */
#include <string.h>

#include "cache/base/log.h"
#include "cache/base/reserved.h"
#include "cache/functions/state.h"
#include "cache/lookup/lookup.h"
#include "libdtrace/adapter/alignment.h"
#include "libdtrace/adapter/archive_name.h"
#include "libdtrace/adapter/compare.h"
#include "libdtrace/adapter/copy.h"
#include "libdtrace/adapter/enums.h"
#include "libdtrace/adapter/environment.h"
#include "libdtrace/adapter/module_file.h"
#include "libdtrace/adapter/own_ctf.h"
#include "libdtrace/adapter/redirections.h"
#include "libdtrace/adapter/steering.h"
#include "libdtrace/adapter/unknown_size.h"

static void *refuse(int *error, int code)
{
	if (error)
		*error = code;
	return NULL;
}

/* If this fails, DTrace converts the BTF itself, as it does without an archive. */
static ctf_archive_t *serve(struct handle *handle, int *error)
{
	struct dtcache_opts opts;
	ctf_dict_t *parent;

	if (!handle)
		return refuse(error, ENOENT);
	opts = steering_opts(handle->btfpath);
	if (handle->ahead) {
		handle->session = take_ptr(handle->ahead);
		dtcache_count_start(handle->session);
	} else if (!handle->session) {
		handle->session = dtcache_open(&opts);
	}
	parent = handle->session ? dtcache_dict(handle->session, PARENT_NAME) : NULL;
	if (!parent) {
		steering_stand_aside(handle, dtcache_errmsg());
		return refuse(error, ENOENT);
	}
	log_debug(&default_log, "adapter: DTrace takes its kernel types from the cache");
	environment_report(REPORT_TAKEN, "");
	dtcache_lock();
	handle->parent = parent;
	dtcache_unlock();
	return (ctf_archive_t *)handle;
}

static ctf_archive_t *arc_open(const char *path, int *error)
{
	uint64_t serial;

	if (archive_name_parse(path, &serial))
		return serve(archive_name_find_handle(serial, error), error);
	return real.ctf_arc_open ? real.ctf_arc_open(path, error) : refuse(error, ENOSYS);
}

static ctf_archive_t *arc_bufopen(const ctf_sect_t *ctf, const ctf_sect_t *symbols,
				  const ctf_sect_t *strings, int *error)
{
	uint64_t serial;

	if (ctf && ctf->cts_data && stub_recognize(ctf->cts_data, ctf->cts_size, &serial))
		return serve(archive_name_find_handle(serial, error), error);
	return ctf_arc_bufopen(ctf, symbols, strings, error);
}

static void find_types(struct handle *handle, struct served_module *module)
{
	char path[PATH_MAX];
	bool lacks_btf;

	module->dict = dtcache_dict(handle->session, module->name);
	/* DTrace cannot be told of a failure, and keeps what it gets. So we try twice. */
	if (!module->dict && errno != ENOENT)
		module->dict = dtcache_dict(handle->session, module->name);
	module->has_btf = module->dict;
	if (module->dict)
		return;
	lacks_btf = errno == ENOENT;
	if (!lacks_btf)
		log_debug(&default_log, "adapter: a module gets no types from its BTF: %s",
			  dtcache_errmsg());
	if (!module_file_find(handle, module->name, path))
		return;
	if (lacks_btf)
		module->dict = module_file_types(handle, module->name, path);
	module->has_btf = module->is_unloaded = module->dict;
	if (!module->dict)
		module->own = own_ctf_open(path, &module->dict);
}

/* DTrace crashes on a loaded module that its archive lacks, so every name gets a dictionary. */
static void find_dict(struct handle *handle, struct served_module *module)
{
	if (strcmp(module->name, PARENT_NAME) == 0)
		module->dict = handle->parent;
	else
		find_types(handle, module);
	if (!module->dict)
		module->dict = dtcache_empty_dict(handle->session, module->name);
}

static ctf_dict_t *arc_open_by_name(const ctf_archive_t *archive, const char *name, int *error)
{
	struct handle *handle = handle_of_archive(archive);
	const struct served_module *earlier;
	struct served_module module = { 0 };

	if (!handle)
		return ctf_arc_open_by_name(archive, name, error);
	/* DTrace asks again at each use of an unloaded module, and after modules change. */
	earlier = handle_last_served(handle, name);
	if (earlier && earlier->is_unloaded && !module_is_loaded(name)) {
		ctf_ref(earlier->dict);
		return earlier->dict;
	}
	if (earlier)
		dtcache_update(handle->session);
	module.name = strdup(name);
	if (module.name)
		find_dict(handle, &module);
	if (!module.dict || vector_push(&handle->modules, module)) {
		own_ctf_close(module.own);
		free(module.name);
		return refuse(error, ENOMEM);
	}
	ctf_ref(module.dict);
	return module.dict;
}

/* The session lasts until dtrace_close() returns, when DTrace has closed every dictionary. */
static void arc_close(ctf_archive_t *archive)
{
	if (!handle_of_archive(archive))
		ctf_arc_close(archive);
}

static void dict_close(ctf_dict_t *dict)
{
	copy_forget(dict);
	ctf_dict_close(dict);
}

static ctf_dict_t *create(int *error)
{
	ctf_dict_t *dict;

	if (archive_name_probe_denies(NULL))
		return refuse(error, ENOENT);
	dict = ctf_create(error);
	if (!handle_first_created)
		handle_first_created = dict;
	return dict;
}

static ctf_id_t lookup_by_name(ctf_dict_t *dict, const char *name)
{
	return handle_of_dict(dict) ? lookup_as_libctf(dict, name) : copy_lookup(dict, name);
}

/*
 * In libctf 2.40 a failed lookup leaves its error on the parent only. DTrace reads the child's, and
 * then refuses symbols that merely have no type. Failing once without the parent sets it.
 */
static ctf_id_t lookup_variable(ctf_dict_t *dict, const char *name)
{
	ctf_id_t id = ctf_lookup_variable(dict, name);
	ctf_dict_t *parent = ctf_parent_dict(dict);

	if (id == CTF_ERR && ctf_errno(dict) != ECTF_NOTYPEDAT && parent && handle_of_dict(dict)) {
		ctf_import(dict, NULL);
		ctf_lookup_variable(dict, name);
		ctf_import(dict, parent);
	}
	return id;
}

static ctf_id_t add_type(ctf_dict_t *to, ctf_dict_t *from, ctf_id_t id)
{
	return handle_of_dict(from) ? copy_type(to, from, id) : ctf_add_type(to, from, id);
}

static ctf_id_t type_reference(ctf_dict_t *dict, ctf_id_t id)
{
	ctf_id_t target = ctf_type_reference(dict, id);

	return target != CTF_ERR && copy_complete(dict, target) ? target : CTF_ERR;
}

const struct redirection libctf_redirections[] = {
	REDIRECT(ctf_arc_open, arc_open),
	REDIRECT(ctf_arc_bufopen, arc_bufopen),
	REDIRECT(ctf_arc_open_by_name, arc_open_by_name),
	REDIRECT(ctf_dict_open, arc_open_by_name),
	REDIRECT(ctf_arc_close, arc_close),
	REDIRECT(ctf_file_close, dict_close),
	REDIRECT(ctf_dict_close, dict_close),
	REDIRECT(ctf_create, create),
	REDIRECT(ctf_lookup_by_name, lookup_by_name),
	REDIRECT(ctf_lookup_variable, lookup_variable),
	REDIRECT(ctf_add_type, add_type),
	REDIRECT(ctf_type_reference, type_reference),
	REDIRECT(ctf_type_compat, compare_compatible),
	REDIRECT(ctf_type_cmp, compare_identity),
	REDIRECT(ctf_type_size, unknown_size_of),
	REDIRECT(ctf_type_align, alignment_of_record),
	REDIRECT(ctf_add_member, alignment_add_member),
	REDIRECT(ctf_enum_value, enums_value),
	{ NULL, NULL },
};
