// SPDX-License-Identifier: MIT
#include "cache/store/publish.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>

#include "cache/base/file.h"
#include "cache/store/claim.h"

int publish(int dir, const char *dir_path, const char *name, const struct assembly *assembly,
	    struct entry **out, struct error *err)
{
	cleanup(claim_release) struct claim temporary = CLAIM_NONE;
	cleanup(entry_close) struct entry *entry = NULL;
	auto_free char *path = path_join(dir_path, name);
	int ret;

	if (!path)
		return fail_memory(err, dir_path);
	/* The descriptor holds the claim until the rename, so fsync reports what close would. */
	if (claim_temporary(&temporary, dir, name) ||
	    file_write(temporary.fd, assembly->parts, assembly->part_count) ||
	    fchmod(temporary.fd, 0644) || TEMP_FAILURE_RETRY(fsync(temporary.fd)))
		return fail_errno(err, "%s: cannot write", path);
	ret = entry_map(temporary.fd, path, NULL, &entry, err);
	if (ret)
		return ret;
	if (renameat(dir, temporary.name, dir, name))
		return fail_errno(err, "%s: cannot put the entry in place", path);
	temporary.name[0] = '\0';
	if (TEMP_FAILURE_RETRY(fsync(dir)) && errno != EINVAL)
		return fail_errno(err, "%s: cannot sync", dir_path);
	*out = take_ptr(entry);
	return 0;
}

int publish_at(const char *path, const struct key *key, const struct assembly *assembly,
	       struct entry **out, struct error *err)
{
	auto_free char *copy = strdup(path);
	char own_name[ENTRY_NAME_SIZE];
	const char *dir_path = path, *name = key_file_name(own_name, key);
	auto_close int dir = -1;
	struct stat st;
	bool exists = stat(path, &st) == 0;
	int ret;

	if (!copy)
		return fail_memory(err, path);
	if (exists && !S_ISDIR(st.st_mode) && !S_ISREG(st.st_mode))
		return fail(err, EINVAL, "%s: neither a directory nor a regular file", path);
	if (exists ? S_ISREG(st.st_mode) : path[strlen(path) - 1] != '/') {
		name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
		dir_path = dirname(copy);
	}
	ret = directory_make(dir_path, 0755, err);
	if (ret)
		return ret;
	dir = TEMP_FAILURE_RETRY(openat(AT_FDCWD, dir_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
	if (dir < 0)
		return fail_errno(err, "%s", dir_path);
	return publish(dir, dir_path, name, assembly, out, err);
}
