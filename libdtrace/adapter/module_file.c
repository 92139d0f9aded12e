// SPDX-License-Identifier: MIT
#include "libdtrace/adapter/module_file.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <string.h>

#include "cache/base/log.h"
#include "libdtrace/unpack/unpack.h"

static bool is_file_of(const char *file, const char *module)
{
	for (; *module && (*file == *module || (*file == '-' && *module == '_')); module++)
		file++;
	return !*module && fnmatch(".ko?(.*)", file, FNM_EXTMATCH) == 0;
}

bool module_file_find(const struct handle *handle, const char *module, char path[PATH_MAX])
{
	auto_free char *line = NULL;
	bool found = false;
	size_t size = 0;
	FILE *lines;

	handle_module_file(handle, "modules.dep", path);
	lines = fopen(path, "re");
	if (!lines)
		return false;
	while (!found && getline(&line, &size, lines) > 0) {
		line[strcspn(line, ":")] = '\0';
		found = is_file_of(basename(line), module);
	}
	fclose(lines);
	if (found && *line == '/')
		snprintf(path, PATH_MAX, "%s", line);
	else if (found)
		handle_module_file(handle, line, path);
	return found;
}

static int unpack(const char *path, struct error *err)
{
	__typeof__(dtcache_unpack) *function;
	char unpacker[PATH_MAX];
	Dl_info adapter;
	void *library;
	int ret;

	if (!dladdr(unpack, &adapter))
		return fail(err, ENOENT, "the adapter cannot tell where it is");
	snprintf(unpacker, sizeof(unpacker), "%.*s" UNPACKER_NAME,
		 (int)(basename(adapter.dli_fname) - adapter.dli_fname), adapter.dli_fname);
	library = dlopen(unpacker, RTLD_NOW | RTLD_LOCAL);
	function = library ? (__typeof__(function))dlsym(library, "dtcache_unpack") : NULL;
	ret = function ? function(path, err) : fail(err, ENOENT, "%s", dlerror());
	if (library)
		dlclose(library);
	return ret;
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

bool module_is_loaded(const char *module)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/sys/module/%s/initstate", module);
	return access(path, F_OK) == 0;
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
