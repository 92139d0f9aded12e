// SPDX-License-Identifier: MIT
#include "libdtrace/adapter/module_file.h"

#include <fnmatch.h>
#include <sys/mman.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "cache/base/log.h"
#include "cache/functions/state.h"
#include "cache/source/modules_dep.h"
#include "libdtrace/adapter/unpacker.h"

bool module_file_find(const struct handle *handle, const char *module, char path[PATH_MAX])
{
	cleanup(modules_dep_close) struct modules_dep dep = { 0 };
	char tree[PATH_MAX];
	struct error unused;

	return modules_dep_open(&dep, handle_module_tree(handle, tree), MODULES_DEP, &unused) ==
		       0 &&
	       modules_dep_find(&dep, module, path);
}

/* Returns a descriptor of a file in memory with what @path unpacks to, or a failure. */
static int unpack(const char *path, struct error *err)
{
	auto_blob struct blob packed = { 0 }, unpacked = { 0 };
	auto_close int fd = -1;
	int ret = unpacker_load(err);

	if (!ret)
		ret = file_load(path, LIMIT_UNPACKED_SIZE, &packed, err);
	if (!ret)
		ret = unpacker_run(&packed, LIMIT_UNPACKED_SIZE, path, &unpacked, err);
	if (ret)
		return ret;
	fd = memfd_create("module", MFD_CLOEXEC);
	if (fd < 0 || file_write(fd, &(struct iovec){ unpacked.data, unpacked.size }, 1))
		return fail_errno(err, "%s: cannot unpack", path);
	return take_fd(fd);
}

static ctf_dict_t *read_types(struct handle *handle, const char *module, const char *path,
			      struct error *err)
{
	auto_close int fd = -1;
	char unpacked[32];
	ctf_dict_t *dict;

	if (fnmatch("*.ko", path, 0) != 0) {
		fd = unpack(path, err);
		if (fd < 0)
			return NULL;
		snprintf(unpacked, sizeof(unpacked), "/proc/self/fd/%d", fd);
		path = unpacked;
	}
	dict = dtcache_dict_of_file(handle->session, module, path);
	if (!dict)
		error_set(err, "%s", dtcache_errmsg());
	return dict;
}

ctf_dict_t *module_file_types(struct handle *handle, const char *module, const char *path)
{
	struct error err;
	ctf_dict_t *dict;

	/* A loaded module that has no BTF may be another build than its file. */
	if ((handle->btfpath && *handle->btfpath) || module_is_loaded(module))
		return NULL;
	dict = read_types(handle, module, path, &err);
	if (dict)
		log_debug(&default_log,
			  "adapter: module %s is not loaded, and gets the types of %s", module,
			  path);
	else
		log_debug(&default_log, "adapter: module %s gets no types from %s: %s", module,
			  path, err.text);
	return dict;
}
