// SPDX-License-Identifier: MIT
#include "tools/enable/links.h"

#include <libgen.h>
#include <stdio.h>
#include <string.h>

#include "cache/base/file.h"
#include "tools/enable/ldconfig.h"
#include "tools/enable/sync.h"
#include "tools/kernel/package/root.h"

static char *path_of_link(char out[PATH_MAX], const char *front_dir, size_t index)
{
	snprintf(out, PATH_MAX, "%s/%zu/" DTCACHE_REAL_SONAME, front_dir, index + 1);
	return out;
}

bool links_would_end_search(const char *root, const char *target)
{
	auto_free char *file = root_resolve(root, target);

	return !file && errno != ENOENT && errno != EACCES;
}

int links_plan(const char *root, const name_list *dirs, struct links *out, struct error *err)
{
	size_t count = 0;

	if (dirs->count > DTCACHE_FRONT_FOLDERS)
		return fail(err, ERR_LIMIT,
			    "the loader would search %zu directories after ours, and the front has "
			    "room for %d",
			    dirs->count, DTCACHE_FRONT_FOLDERS);
	for_each(dir, dirs) {
		auto_free char *target = allocated(path_join(*dir, SONAME));

		if (!links_would_end_search(root, target))
			out->targets[count++] = take_ptr(target);
	}
	return 0;
}

void links_read(const char *front_dir, struct links *out)
{
	char link[PATH_MAX], target[PATH_MAX];

	for (size_t i = 0; i < DTCACHE_FRONT_FOLDERS; i++) {
		const ssize_t size = readlink(path_of_link(link, front_dir, i), target, PATH_MAX);

		if (size >= 0)
			out->targets[i] = allocated(strndup(target, size));
	}
}

void links_free(struct links *links)
{
	for (size_t i = 0; i < DTCACHE_FRONT_FOLDERS; i++)
		free(take_ptr(links->targets[i]));
}

bool links_equal(const struct links *a, const struct links *b)
{
	for (size_t i = 0; i < DTCACHE_FRONT_FOLDERS; i++) {
		if (strcmp(a->targets[i] ?: "", b->targets[i] ?: "") != 0)
			return false;
	}
	return true;
}

int links_write(const char *front_dir, const struct links *links, struct error *err)
{
	char link[PATH_MAX], folder[PATH_MAX];
	int ret = 0;

	for (size_t i = 0; !ret && i < DTCACHE_FRONT_FOLDERS && links->targets[i]; i++) {
		ret = directory_make(dirname(path_of_link(folder, front_dir, i)), 0755, err);
		if (!ret && symlink(links->targets[i], path_of_link(link, front_dir, i)))
			ret = fail_errno(err, "%s", link);
		if (!ret)
			ret = sync_path(folder, err);
	}
	return ret ?: sync_path(front_dir, err);
}

int links_remove(const char *front_dir, struct error *err)
{
	char link[PATH_MAX];

	for (size_t i = 0; i < DTCACHE_FRONT_FOLDERS; i++) {
		if (unlink(path_of_link(link, front_dir, i)) && errno != ENOENT)
			return fail_errno(err, "%s: cannot remove", link);
		rmdir(dirname(link));
	}
	return 0;
}

static char *path_of_spare(char out[PATH_MAX], const char *root, const char *system_dir)
{
	auto_free char *dir = root_resolve(root, system_dir);

	snprintf(out, PATH_MAX, "%s/" DTCACHE_REAL_SONAME, dir ?: root);
	return out;
}

bool links_lack_spare(const char *root, const char *system_dir)
{
	auto_free char *library = allocated(path_join(system_dir, SONAME));
	char spare[PATH_MAX];
	struct stat st;

	return root_has_file(root, library) && lstat(path_of_spare(spare, root, system_dir), &st) &&
	       access(dirname(spare), W_OK) == 0;
}

int links_add_spare(const char *root, const char *system_dir, struct error *err)
{
	char spare[PATH_MAX];

	if (links_lack_spare(root, system_dir) &&
	    symlink(SONAME, path_of_spare(spare, root, system_dir)))
		return fail_errno(err, "%s", spare);
	return 0;
}

/* A file of that name that is no link is somebody's copy from a bundle. */
int links_remove_spare(const char *root, const char *system_dir, struct error *err)
{
	char spare[PATH_MAX];
	struct stat st;

	if (lstat(path_of_spare(spare, root, system_dir), &st) == 0 && S_ISLNK(st.st_mode) &&
	    unlink(spare) && errno != ENOENT)
		return fail_errno(err, "%s: cannot remove", spare);
	return 0;
}
