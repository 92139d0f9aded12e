// SPDX-License-Identifier: MIT
#include "tools/kernel/package/root.h"

#include <stdio.h>
#include <string.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "tools/cli/allocate.h"

#define MAX_LINKS 40

static char *refuse(int code)
{
	errno = code;
	return NULL;
}

/* With @distrust, it gives up at a name that others can change, says so there, and sets EPERM. */
static char *resolve(const char *root, const char *path, struct error *distrust)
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
		struct stat st;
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
		if (distrust && lstat(done, &st) == 0 && file_check_trust(&st, done, distrust))
			return refuse(EPERM);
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
	return end ? allocated(strndup(done, end)) : xstrdup("/");
}

char *root_resolve(const char *root, const char *path)
{
	return resolve(root, path, NULL);
}

bool root_are_one_file(const char *root, const char *path, const char *other)
{
	auto_free char *a = root_resolve(root, path), *b = root_resolve(root, other);

	return *path && *other && a && b && strcmp(a, b) == 0;
}

bool root_has_file(const char *root, const char *path)
{
	auto_free char *found = root_resolve(root, path);

	return *path && found;
}

int root_load(const char *root, const char *path, struct blob *out, struct error *err)
{
	auto_free char *found = root_resolve(root, path);

	return found ? file_load(found, 64 * MIB, out, err) : fail_errno(err, "%s", path);
}

int root_check_trust(const char *root, const char *path, struct error *err)
{
	auto_free char *found = NULL;
	struct stat st;

	if (stat(root, &st))
		return fail_errno(err, "%s", root);
	if (file_check_trust(&st, root, err))
		return -ERR_UNTRUSTED;
	found = resolve(root, path, err);
	if (found || errno == ENOENT || errno == ENOTDIR)
		return 0;
	return errno == EPERM ? -ERR_UNTRUSTED : fail_errno(err, "%s", path);
}
