// SPDX-License-Identifier: MIT
#include "cache/source/source.h"

#include <stdio.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "cache/base/file.h"
#include "cache/convert/convert.h"
#include "cache/source/notes.h"

int source_open(struct source *source, const char *path, struct error *err)
{
	struct utsname system;
	struct stat st;

	*source = (struct source){ .running = !path };
	if (!path && uname(&system) == 0)
		snprintf(source->release, sizeof(source->release), "%s", system.release);
	if (path && stat(path, &st))
		return fail_errno(err, "%s", path);

	if (!path || S_ISDIR(st.st_mode)) {
		source->module_dir = path_absolute(path ?: RUNNING_BTF_DIR);
		if (source->module_dir)
			source->vmlinux_path = path_join(source->module_dir, VMLINUX_NAME);
	} else {
		source->vmlinux_path = strdup(path);
	}
	return source->vmlinux_path ? 0 : fail_memory(err, path ?: RUNNING_BTF_DIR);
}

void source_free(struct source *source)
{
	free(take_ptr(source->vmlinux_path));
	free(take_ptr(source->module_dir));
	blob_free(&source->btf);
	module_list_free(&source->modules);
}

void source_adopt(struct source *source, struct btf_object *vmlinux)
{
	source->key =
		(struct key){ vmlinux->build_id, hash_bytes(vmlinux->btf.data, vmlinux->btf.size) };
	source->btf = blob_take(&vmlinux->btf);
	source->loaded = true;
}

int source_load(struct source *source, struct error *err)
{
	cleanup(object_free) struct btf_object vmlinux = { 0 };
	int ret;

	if (source->loaded)
		return 0;
	ret = object_load(source->vmlinux_path, source->reader, &vmlinux, err);
	if (source->running && (ret == -ENOENT || (!ret && !vmlinux.btf.size)))
		return fail(
			err, ENOENT,
			"%s: the running kernel has no BTF: boot one built with "
			"CONFIG_DEBUG_INFO_BTF=y, or name its BTF with --btf (DTrace's btfpath)",
			source->vmlinux_path);
	if (ret == -ENODATA)
		return fail(err, ENODATA, "%s: build the kernel with CONFIG_DEBUG_INFO_BTF=y",
			    err->text);
	if (!ret && source->running)
		ret = notes_running_build_id(&vmlinux.build_id, err);
	if (!ret)
		source_adopt(source, &vmlinux);
	return ret;
}

bool source_is_sysfs(const struct source *source)
{
	struct error err;
	auto_close int fd = source->running ? file_open(source->vmlinux_path, &err) : -1;

	return fd >= 0 && file_is_in_sysfs(fd);
}

int source_list_modules(struct source *source, struct error *err)
{
	int ret;

	if (source->listed || !source->module_dir)
		return 0;
	ret = module_list_read(&source->modules, source->module_dir, err);
	source->listed = !ret;
	if (ret)
		module_list_free(&source->modules);
	return ret;
}

void source_forget_modules(struct source *source)
{
	if (!source->module_dir)
		return;
	module_list_free(&source->modules);
	source->listed = false;
}

int source_load_module_file(const struct source *source, const char *path, struct btf_object *out,
			    struct error *err)
{
	int ret = object_load(path, source->reader, out, err);

	/* That is how sysfs answers for a module that was unloaded after its file was opened. */
	return ret == -ENODEV ? -ENOENT : ret;
}

static int find_module(struct source *source, const char *name, char **path, struct error *err)
{
	cleanup(module_list_free) struct module_list fresh = { 0 };
	const struct module_file *file = NULL;
	struct stat st;

	if (source->module_dir && module_name_is_valid(name)) {
		*path = path_join(source->module_dir, name);
		if (!*path)
			return fail_memory(err, source->module_dir);
		if (stat(*path, &st) == 0 && !S_ISDIR(st.st_mode))
			return 0;
		free(take_ptr(*path));

		/* Outside sysfs the file may be spelt dm-mod or dm_mod.ko. */
		if (!source->running) {
			int ret = module_list_read(&fresh, source->module_dir, err);

			if (ret)
				return ret;
		}
	}
	file = module_list_find(source->module_dir ? &fresh : &source->modules, name);
	if (!file)
		return fail(err, ENOENT, "%s: no module '%s' with BTF",
			    source->module_dir ?: source->vmlinux_path, name);
	*path = strdup(file->path);
	return *path ? 0 : fail_memory(err, file->path);
}

int source_load_module(struct source *source, const char *name, struct btf_object *out, char **path,
		       struct error *err)
{
	return find_module(source, name, path, err) ?:
		       source_load_module_file(source, *path, out, err);
}
