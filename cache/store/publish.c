// SPDX-License-Identifier: MIT
#include "cache/store/publish.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "cache/base/file.h"
#include "cache/store/claim.h"
#include "cache/store/files.h"

#define MAX_LINKS 40

static int sync_unless_skipped(int fd, const struct file_contents *contents)
{
	return contents->skip_fsync ? 0 : (int)TEMP_FAILURE_RETRY(fsync(fd));
}

int publish(int dir, const char *name, const char *path, const struct file_contents *contents,
	    struct error *err)
{
	cleanup(claim_release) struct claim temporary = CLAIM_NONE;
	auto_close int fd = -1;

	/* The descriptor holds the claim until the rename, so fsync reports what close would. */
	if (claim_temporary(&temporary, dir, name) ||
	    file_write(temporary.fd, contents->parts, contents->part_count) ||
	    fchmod(temporary.fd, contents->mode) || sync_unless_skipped(temporary.fd, contents) ||
	    (fd = fcntl(temporary.fd, F_DUPFD_CLOEXEC, 0)) < 0)
		return fail_errno(err, "%s: cannot write", path);
	if (renameat(dir, temporary.name, dir, name))
		return fail_errno(err, "%s: cannot put the file in place", path);
	temporary.name[0] = '\0';
	if (sync_unless_skipped(dir, contents) && errno != EINVAL)
		return fail_errno(err, "%s: cannot sync its directory", path);
	return take_fd(fd);
}

/* Unlike realpath(), this also follows a link whose target is not there yet. */
static int follow_links(char path[PATH_MAX])
{
	char target[PATH_MAX];
	ssize_t size;

	for (int links = 0; (size = readlink(path, target, sizeof(target))) > 0; links++) {
		size_t kept = target[0] == '/' ? 0 : basename(path) - path;

		errno = links == MAX_LINKS ? ELOOP : ENAMETOOLONG;
		if (links == MAX_LINKS || kept + size >= PATH_MAX)
			return -1;
		memcpy(path + kept, target, size);
		path[kept + size] = '\0';
	}
	return 0;
}

void publish_remove_leftovers(const struct store *directory, int dir, const char *name)
{
	auto_vector stored_file_list files = { 0 };
	struct error unused;

	store_list(directory, dir, name, &files, &unused);
	for_each(file, &files) {
		const char *suffix = claim_suffix(file->name);

		if (suffix == file->name + strlen(name) && suffix[1] == 't')
			store_remove(dir, file, false);
	}
}

int publish_at(const char *path, const struct file_contents *contents, struct error *err)
{
	char real[PATH_MAX], directory[PATH_MAX] = ".";
	auto_close int dir = -1;
	const char *name;
	struct stat st;
	int ret;

	if (stat(path, &st) == 0 && !S_ISREG(st.st_mode))
		return fail(err, EINVAL, "%s: neither a directory nor a regular file", path);
	errno = ENAMETOOLONG;
	if (snprintf(real, sizeof(real), "%s", path) >= (int)sizeof(real) || follow_links(real))
		return fail_errno(err, "%s", path);
	name = basename(real);
	if (name != real)
		snprintf(directory, sizeof(directory), "%.*s", (int)(name - real), real);
	ret = directory_make(directory, 0755, err);
	if (ret)
		return ret;
	dir = TEMP_FAILURE_RETRY(openat(AT_FDCWD, directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
	if (dir < 0)
		return fail_errno(err, "%s", directory);
	publish_remove_leftovers(&(struct store){ .path = directory }, dir, name);
	return publish(dir, name, path, contents, err);
}
