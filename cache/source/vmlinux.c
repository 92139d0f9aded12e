// SPDX-License-Identifier: MIT
#include "cache/source/vmlinux.h"

#include "cache/base/file.h"
#include "cache/source/notes.h"

void vmlinux_adopt(struct vmlinux *vmlinux, struct btf_object *object)
{
	vmlinux->key =
		(struct key){ object->build_id, hash_bytes(object->btf.data, object->btf.size) };
	vmlinux->btf = blob_take(&object->btf);
	vmlinux->loaded = true;
}

int vmlinux_load(struct vmlinux *vmlinux, struct error *err)
{
	cleanup(object_free) struct btf_object object = { 0 };
	int ret;

	if (vmlinux->loaded)
		return 0;
	ret = object_load(vmlinux->path, vmlinux->reader, &object, err);
	if (vmlinux->running && (ret == -ENOENT || (!ret && !object.btf.size)))
		return fail(
			err, ENOENT,
			"%s: the running kernel has no BTF: boot one built with "
			"CONFIG_DEBUG_INFO_BTF=y, or name its BTF with --btf (DTrace's btfpath)",
			vmlinux->path);
	if (ret == -ERR_NO_BTF)
		return fail(err, ERR_NO_BTF, "%s: build the kernel with CONFIG_DEBUG_INFO_BTF=y",
			    err->text);
	if (!ret && vmlinux->running)
		ret = notes_running_build_id(&object.build_id, err);
	if (!ret)
		vmlinux_adopt(vmlinux, &object);
	return ret;
}

void vmlinux_free(struct vmlinux *vmlinux)
{
	free(take_ptr(vmlinux->path));
	blob_free(&vmlinux->image);
	blob_free(&vmlinux->btf);
}

void vmlinux_drop_btf(struct vmlinux *vmlinux)
{
	if (vmlinux->running)
		blob_free(&vmlinux->btf);
}

int vmlinux_reread(const struct vmlinux *vmlinux, struct blob *out, struct error *err)
{
	cleanup(object_free) struct btf_object object = { 0 };
	int ret = object_load(vmlinux->path, vmlinux->reader, &object, err);
	struct hash hash;

	if (ret)
		return ret;
	hash = hash_bytes(object.btf.data, object.btf.size);
	if (!hash_equal(&hash, &vmlinux->key.btf))
		return fail(err, ERR_MISMATCH, "%s: has changed since it was first read",
			    vmlinux->path);
	*out = blob_take(&object.btf);
	return 0;
}

bool vmlinux_is_in_sysfs(const struct vmlinux *vmlinux)
{
	struct error err;
	auto_close int fd = vmlinux->running ? file_open(vmlinux->path, &err) : -1;

	return fd >= 0 && file_is_in_sysfs(fd);
}
