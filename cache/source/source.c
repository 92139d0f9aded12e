// SPDX-License-Identifier: MIT
#include "cache/source/source.h"

#include <stdio.h>
#include <sys/utsname.h>

#include "cache/base/file.h"
#include "cache/base/reserved.h"

#define RUNNING_BTF_DIR "/sys/kernel/btf"

int source_open(struct source *source, const char *path, struct error *err)
{
	struct vmlinux *vmlinux = &source->vmlinux;
	struct utsname system;
	struct stat st;

	*source = (struct source){ .vmlinux.running = !path };
	if (!path && uname(&system) == 0)
		snprintf(vmlinux->release, sizeof(vmlinux->release), "%s", system.release);
	if (path && stat(path, &st))
		return fail_errno(err, "%s", path);

	if (!path || S_ISDIR(st.st_mode)) {
		source->module_dir = path_absolute(path ?: RUNNING_BTF_DIR);
		if (source->module_dir)
			vmlinux->path = path_join(source->module_dir, VMLINUX_NAME);
	} else {
		vmlinux->path = strdup(path);
	}
	if (!vmlinux->path)
		return fail_memory(err, path ?: RUNNING_BTF_DIR);
	return 0;
}

void source_free(struct source *source)
{
	vmlinux_free(&source->vmlinux);
	free(take_ptr(source->module_dir));
	module_list_free(&source->modules);
}

/*
 * Returns the directory's ctime, or zero if a later change might not alter it. That is so in sysfs,
 * and if the last change was within one tick of the file system's clock.
 */
static struct timespec settled_time(const struct source *source)
{
	struct timespec now;
	struct stat st;
	double age, tick;

	if (source->vmlinux.running || stat(source->module_dir, &st) ||
	    clock_gettime(CLOCK_REALTIME, &now))
		return (struct timespec){ 0 };
	age = (double)(now.tv_sec - st.st_ctim.tv_sec) +
	      (double)(now.tv_nsec - st.st_ctim.tv_nsec) / 1e9;
	tick = st.st_ctim.tv_nsec ? 0.05 : 2;
	return age > tick ? st.st_ctim : (struct timespec){ 0 };
}

int source_list_modules(struct source *source, struct error *err)
{
	cleanup(module_list_free) module_list fresh = { 0 };
	struct timespec as_of;
	module_list old;
	int ret;

	if (source->listed || !source->module_dir)
		return 0;
	as_of = settled_time(source);
	if (!as_of.tv_sec || memcmp(&as_of, &source->listed_as_of, sizeof(as_of)) != 0) {
		ret = module_list_read(&fresh, source->module_dir, err);
		if (ret)
			return ret;
		old = source->modules;
		source->modules = fresh;
		fresh = old;
	}
	source->listed_as_of = as_of;
	source->listed = true;
	return 0;
}

void source_expire_modules(struct source *source)
{
	source->listed = false;
}

/* What cannot be looked at is not known to be missing: opening it will tell. */
static bool may_be_file(const char *path)
{
	struct stat st;

	if (stat(path, &st))
		return errno != ENOENT && errno != ENOTDIR && errno != ENAMETOOLONG;
	return !S_ISDIR(st.st_mode);
}

int source_find_module(struct source *source, const char *name, char **path, struct error *err)
{
	const struct module_file *file = module_list_find(&source->modules, name);

	if (source->module_dir && module_name_is_valid(name)) {
		auto_free char *plain = path_join(source->module_dir, name);

		if (!plain)
			return fail_memory(err, source->module_dir);
		if (may_be_file(plain)) {
			*path = take_ptr(plain);
			return 0;
		}
		/* Outside sysfs the file may be spelt dm-mod or dm_mod.ko. */
		if (source->vmlinux.running) {
			file = NULL;
		} else if (!file || !may_be_file(file->path)) {
			int ret;

			source_expire_modules(source);
			ret = source_list_modules(source, err);
			if (ret)
				return ret;
			file = module_list_find(&source->modules, name);
		}
	}
	if (!file)
		return fail(err, ENOENT, "%s: no module '%s' with BTF",
			    source->module_dir ?: source->vmlinux.path, name);
	*path = strdup(file->path);
	return *path ? 0 : fail_memory(err, file->path);
}
