// SPDX-License-Identifier: MIT
#include "libdtrace/unpack/unpack.h"

#include <sys/mman.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "cache/kernel/compression.h"

int dtcache_unpack(const char *path, struct error *err)
{
	auto_blob struct blob packed = { 0 }, unpacked = { 0 };
	auto_close int fd = -1;
	int ret = file_load(path, LIMIT_UNPACKED_SIZE, &packed, err);

	ret = ret ?: compression_unpack(packed.data, packed.size, path, &unpacked, err);
	if (ret)
		return ret;
	fd = memfd_create("module", MFD_CLOEXEC);
	if (fd < 0 || file_write(fd, &(struct iovec){ unpacked.data, unpacked.size }, 1))
		return fail_errno(err, "%s: cannot unpack", path);
	return take_fd(fd);
}
