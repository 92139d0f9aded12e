// SPDX-License-Identifier: MIT
#include "tools/enable/placing.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cache/base/file.h"
#include "cache/store/publish.h"
#include "tools/enable/installation.h"
#include "tools/enable/sync.h"
#include "tools/kernel/package/root.h"

/*
 * dpkg-shlibdeps fails for a program that uses libdtrace if it finds a copy that no package owns.
 * Unlike ldconfig it takes a comment for part of the directory's name.
 */
#define CONF_WITH_FRONT FRONT_DIR " # This comment hides it from dpkg-shlibdeps.\n"
#define CONF_WITHOUT_FRONT "# The front is taken out. Run that again to see why.\n"
#define CONF_SIZE (sizeof(CONF_START) + 256)

/* Under a name that starts with "lib", somebody else's ldconfig could take half a front. */
#define NEW_FRONT "new-front"

#define PAUSE_SECONDS 1
#define MAX_ROUNDS 5

static bool has_real_in(const struct front *front, const char *dir)
{
	char path[PATH_MAX + sizeof(SONAME)];

	snprintf(path, sizeof(path), "%s/" SONAME, dir);
	return front->real && root_are_one_file(front->root, path, front->real);
}

static bool has_real_before(const struct front *front, const struct position *position)
{
	for_each(dir, &position->earlier_dirs) {
		if (has_real_in(front, *dir))
			return true;
	}
	return false;
}

int placement_find(const struct front *front, struct placement *out, struct error *err)
{
	int ret = position_find(front->root, front->cache.system_dir, &out->position, err);

	if (!ret)
		ret = links_plan(front->root, &out->position.later_dirs, &out->links, err);
	if (!ret)
		ret = front_check_links(front, &out->links, err);
	if (!ret && !has_real_before(front, &out->position) &&
	    front_check_leads_to_real(front, &out->links, err))
		return fail(err, ERR_MISMATCH, "the front would not fit: %s", err->text);
	return ret ?: installation_check(front, &out->links, err);
}

void placement_free(struct placement *place)
{
	position_free(&place->position);
	links_free(&place->links);
}

static bool file_has(const char *dir, const char *name, const void *bytes, size_t size)
{
	auto_free char *path = allocated(path_join(dir, name));
	auto_blob struct blob file = { 0 };

	return file_load(path, size, &file, IGNORED) == 0 && file.size == size &&
	       memcmp(file.data, bytes, size) == 0;
}

/* By the last line, a renewal sees whether DTrace must be tried again. */
static void make_conf(char out[CONF_SIZE], const struct front *front, const char *line)
{
	snprintf(out, CONF_SIZE, "%s%s# DTrace and our libraries had the hash %016" PRIx64 ".\n",
		 CONF_START, line, installation_hash(front));
}

static bool conf_has(const struct front *front, const char *name, const char *line)
{
	char text[CONF_SIZE];

	make_conf(text, front, line);
	return file_has(front->conf_dir, name, text, strlen(text));
}

bool front_has_harmed_as_it_is(const struct front *front)
{
	return conf_has(front, front->conf_name, CONF_HARM);
}

bool front_is_at(const struct front *front, const struct placement *place)
{
	return front->state != FRONT_UNFIT && front->is_in_cache &&
	       links_equal(&front->links, &place->links) &&
	       !links_lack_spare(front->root, front->cache.system_dir) &&
	       file_has(front->front_dir, SONAME, front->installed.data, front->installed.size) &&
	       conf_has(front, place->position.name, CONF_WITH_FRONT);
}

/* Removes the files that match @pattern, except the one named @kept. ldconfig may be quicker. */
static int clear(const char *path, const char *pattern, const char *kept, struct error *err)
{
	cleanup(close_directory) DIR *dir = directory_open(AT_FDCWD, path);

	if (!dir)
		return errno == ENOENT ? 0 : fail_errno(err, "%s", path);
	for (const struct dirent *file; (file = directory_next(dir));) {
		if (fnmatch(pattern, file->d_name, 0) == 0 && strcmp(file->d_name, kept) != 0 &&
		    unlinkat(dirfd(dir), file->d_name, 0) && errno != ENOENT)
			return fail_errno(err, "%s/%s: cannot remove", path, file->d_name);
	}
	return 0;
}

static int write_file(const char *dir, const char *name, const void *bytes, size_t size,
		      struct error *err)
{
	const struct iovec part = { (void *)bytes, size };
	auto_close int fd = -1;
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", dir, name);
	fd = publish_at(path, &(struct file_contents){ &part, 1, .mode = 0644 }, err);
	return fd < 0 ? fd : 0;
}

static int write_conf(const struct front *front, const char *name, const char *line,
		      struct error *err)
{
	char text[CONF_SIZE];
	int ret;

	make_conf(text, front, line);
	ret = write_file(front->conf_dir, name, text, strlen(text), err);
	return ret ?: clear(front->conf_dir, "*" CONF_SUFFIX "*", name, err);
}

/* It takes the place of an older front in one step. That of version 1.3 had further files. */
static int write_front(const struct front *front, struct error *err)
{
	const struct blob *bytes = &front->installed;
	int ret = write_file(front->front_dir, NEW_FRONT, bytes->data, bytes->size, err);
	char from[PATH_MAX], to[PATH_MAX];

	if (ret)
		return ret;
	snprintf(from, sizeof(from), "%s/" NEW_FRONT, front->front_dir);
	snprintf(to, sizeof(to), "%s/" SONAME, front->front_dir);
	if (rename(from, to))
		return fail_errno(err, "%s: cannot put the file in place", to);
	ret = sync_path(front->front_dir, err);
	return ret ?: clear(front->front_dir, "libdtrace*", SONAME, err);
}

/* Somebody else's ldconfig may have read the old configuration, and still end after ours. */
static int update_cache(struct front *front, bool with_front, unsigned int pause, struct error *err)
{
	for (int round = 0; round < MAX_ROUNDS; round++) {
		int ret = ldconfig_run(front->root, err);

		if (ret)
			return ret;
		sleep(pause);
		ret = front_survey(front);
		if (ret)
			return fail(err, -ret, "%s", front->why.text);
		if (front->is_in_cache == with_front)
			return 0;
	}
	return fail(err, EINVAL, "ldconfig %s " FRONT_FILE "; see whether /etc/ld.so.conf %s",
		    with_front ? "does not find" : "still finds",
		    with_front ? "includes " CONF_DIR : "names that directory");
}

/* Links that change under a start could make it miss its libdtrace, so the front goes first. */
static int write_links(struct front *front, const struct links *links, struct error *err)
{
	static const struct links none;
	int ret = 0;

	if (links_equal(&front->links, links))
		return 0;
	if (!links_equal(&front->links, &none))
		ret = front_take_out(front, OUT_FOR_NOW, err);
	return ret ?: links_write(front->front_dir, links, err);
}

int front_put_in(struct front *front, const struct placement *place, struct error *err)
{
	int ret = write_links(front, &place->links, err);

	if (!ret)
		ret = write_front(front, err);
	if (!ret)
		ret = write_conf(front, place->position.name, CONF_WITH_FRONT, err);
	if (!ret)
		ret = update_cache(front, true, 0, err);
	return ret ?: links_add_spare(front->root, front->cache.system_dir, err);
}

static int remove_files(const struct front *front, struct error *err)
{
	int ret = clear(front->front_dir, "libdtrace*", "", err);

	if (!ret)
		ret = clear(front->front_dir, NEW_FRONT "*", "", err);
	if (!ret)
		ret = links_remove(front->front_dir, err);
	rmdir(front->front_dir);
	return ret ?: links_remove_spare(front->root, front->cache.system_dir, err);
}

static int leave_cache(struct front *front, enum absence absence, struct error *err)
{
	const bool may_be_in_use = front_is_here(front) && access(FRONT_FILE, F_OK) == 0;
	const char *name = *front->conf_name ? front->conf_name : CONF_SUFFIX;
	int ret;

	if (absence == OUT_DISABLED)
		ret = clear(front->conf_dir, "*" CONF_SUFFIX "*", "", err);
	else if (absence == OUT_FOR_HARM)
		ret = write_conf(front, name, CONF_HARM, err);
	else
		ret = write_conf(front, name, CONF_WITHOUT_FRONT, err);
	return ret ?: update_cache(front, false, may_be_in_use ? PAUSE_SECONDS : 0, err);
}

/* If a file in its cache is gone, the loader looks in the system's directory by itself. */
static bool is_needed_to_find_real(const struct front *front)
{
	return front->is_in_cache && front->real && !has_real_in(front, front->cache.system_dir);
}

/* The files go even if the cache cannot be written, as on a full disk, unless that stops DTrace. */
int front_take_out(struct front *front, enum absence absence, struct error *err)
{
	int ret, left = leave_cache(front, absence, err);

	if (left && front_survey(front) == 0) {
		if (is_needed_to_find_real(front))
			return fail(err, -left,
				    "%s; the front stays, since it alone now leads to %s: run "
				    "'dtrace-cache disable' once that is fixed",
				    err->text, front->real);
		if (!front->is_in_cache && !*front->conf_name)
			left = 0;
	}
	ret = remove_files(front, err);
	links_free(&front->links);
	if (!ret && left)
		return fail(err, -left,
			    "%s; the front is gone, but run ldconfig once that is fixed",
			    err->text);
	return ret;
}
