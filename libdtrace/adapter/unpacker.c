// SPDX-License-Identifier: MIT
#include "libdtrace/adapter/unpacker.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "cache/base/loadable.h"

static __typeof__(dtcache_unpack_bytes) *_Atomic unpack;

int unpacker_load(struct error *err)
{
	char path[PATH_MAX];
	Dl_info adapter;
	void *library;
	int ret;

	if (unpack)
		return 0;
	if (!dladdr(unpacker_load, &adapter))
		return fail(err, ENOENT, "the adapter cannot tell where it is");
	snprintf(path, sizeof(path), "%.*s" UNPACKER_NAME,
		 (int)(basename(adapter.dli_fname) - adapter.dli_fname), adapter.dli_fname);
	ret = loadable_check(path, err);
	if (ret)
		return ret;
	library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	if (library)
		unpack = (__typeof__(dtcache_unpack_bytes) *)dlsym(library, "dtcache_unpack_bytes");
	return unpack ? 0 : fail(err, ENOENT, "%s", dlerror());
}

int unpacker_run(const struct blob *packed, size_t limit, const char *path, struct blob *out,
		 struct error *err)
{
	return unpack(packed, limit, path, out, err);
}
