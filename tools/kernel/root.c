// SPDX-License-Identifier: MIT
#include "tools/kernel/root.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "cache/base/cleanup.h"

#define MAX_LINKS 40

static char *refuse(int code)
{
	errno = code;
	return NULL;
}

char *root_resolve(const char *root, const char *path)
{
	char done[PATH_MAX], left[PATH_MAX], target[PATH_MAX];
	size_t floor = strlen(root), end;
	const char *next = path;
	int links = 0;

	while (floor && root[floor - 1] == '/')
		floor--;
	if (floor >= sizeof(done))
		return refuse(ENAMETOOLONG);
	snprintf(done, sizeof(done), "%s", root);
	end = floor;

	while (*(next += strspn(next, "/"))) {
		const char *name = next;
		size_t length = strcspn(name, "/");
		ssize_t size;

		next += length;
		if (length <= 2 && strspn(name, ".") == length) {
			while (length == 2 && end > floor && done[--end] != '/')
				continue;
			continue;
		}
		if (end + 1 + length >= sizeof(done))
			return refuse(ENAMETOOLONG);
		snprintf(done + end, sizeof(done) - end, "/%.*s", (int)length, name);
		size = readlink(done, target, sizeof(target));
		if (size < 0 && errno != EINVAL)
			return NULL;
		if (size < 0) {
			end += 1 + length;
			continue;
		}
		if (++links > MAX_LINKS || size + strlen(next) >= sizeof(target))
			return refuse(links > MAX_LINKS ? ELOOP : ENAMETOOLONG);
		memcpy(target + size, next, strlen(next) + 1);
		next = memcpy(left, target, strlen(target) + 1);
		if (*next == '/')
			end = floor;
	}
	return end ? strndup(done, end) : strdup("/");
}
