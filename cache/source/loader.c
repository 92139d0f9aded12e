// SPDX-License-Identifier: MIT
#include "cache/source/loader.h"

void loader_init(struct loader *loader, const struct vmlinux *vmlinux)
{
	*loader = (struct loader){ .vmlinux = vmlinux, .mutex = PTHREAD_MUTEX_INITIALIZER };
}

void loader_free(struct loader *loader)
{
	parsed_btf_free(&loader->parsed);
	pthread_mutex_destroy(&loader->mutex);
}

static int parse_vmlinux(struct loader *loader, struct error *err)
{
	const struct vmlinux *vmlinux = loader->vmlinux;
	auto_blob struct blob again = { 0 };
	int ret;

	if (vmlinux->btf.size || !vmlinux->running)
		return btf_parse_vmlinux(&vmlinux->btf, vmlinux->path, &loader->parsed, err);
	ret = vmlinux_reread(vmlinux, &again, err);
	if (ret)
		return ret;
	return btf_parse_vmlinux(&again, vmlinux->path, &loader->parsed, err);
}

int loader_parse_vmlinux(struct loader *loader, struct error *err)
{
	int ret;

	pthread_mutex_lock(&loader->mutex);
	ret = loader->parsed.btf ? 0 : parse_vmlinux(loader, err);
	pthread_mutex_unlock(&loader->mutex);
	return ret;
}

int loader_read_module(struct loader *loader, const char *path, struct module_btf *out,
		       struct error *err)
{
	cleanup(object_free) struct btf_object object = {
		.visitor = out->visitor ? out->visitor : loader->vmlinux->module_visitor
	};
	int ret = object_load(path, loader->vmlinux->reader, &object, err);

	/* That is how sysfs answers for a module that was unloaded after its file was opened. */
	if (ret == -ENODEV)
		return -ENOENT;
	if (ret)
		return ret;
	if (object.distilled_base.size) {
		ret = loader_parse_vmlinux(loader, err);
		if (ret)
			return ret;
		ret = btf_relocate(&object.btf, &object.distilled_base, &loader->parsed, path, err);
		if (ret)
			return ret;
	}
	out->hash = hash_bytes(object.btf.data, object.btf.size);
	memcpy(out->release, object.release, RELEASE_SIZE);
	out->bytes = blob_take(&object.btf);
	return 0;
}

int loader_parse_module(struct loader *loader, const struct module_btf *btf, const char *path,
			struct parsed_btf *out, struct error *err)
{
	int ret = loader_parse_vmlinux(loader, err);

	if (ret)
		return ret;
	return btf_parse_module(&btf->bytes, &loader->parsed, path, out, err);
}

void module_btf_free(struct module_btf *btf)
{
	blob_free(&btf->bytes);
}
