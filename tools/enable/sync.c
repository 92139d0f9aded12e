// SPDX-License-Identifier: MIT
#include "tools/enable/sync.h"

#include <fcntl.h>

#include "cache/base/cleanup.h"

int sync_path(const char *path, struct error *err)
{
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0 || (fsync(fd) && errno != EINVAL && errno != EROFS))
		return fail_errno(err, "%s: cannot sync", path);
	return 0;
}
