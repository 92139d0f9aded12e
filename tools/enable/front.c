// SPDX-License-Identifier: MIT
#include "tools/enable/front.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>

#include "cache/base/file.h"
#include "cache/base/loadable.h"
#include "tools/cli/contains.h"
#include "tools/enable/fit.h"
#include "tools/kernel/package/root.h"

static void find_conf(struct front *front)
{
	cleanup(close_directory) DIR *dir = directory_open(AT_FDCWD, front->conf_dir);
	auto_blob struct blob text = { 0 };
	char path[PATH_MAX];

	*front->conf_name = '\0';
	for (const struct dirent *file; dir && (file = directory_next(dir));) {
		if (fnmatch("*" CONF_SUFFIX, file->d_name, 0) == 0)
			snprintf(front->conf_name, sizeof(front->conf_name), "%s", file->d_name);
	}
	snprintf(path, sizeof(path), CONF_DIR "/%s", front->conf_name);
	front->is_ours = root_load(front->root, path, &text, IGNORED) == 0 &&
			 contains_text(&text, CONF_START);
	front->has_harmed = contains_text(&text, CONF_HARM);
}

int front_open(struct front *front, const char *root, struct error *err)
{
	auto_free char *lib_dir = root_resolve(root, "/usr/lib");

	*front = (struct front){ .root = root, .conf_dir = root_resolve(root, CONF_DIR) };
	if (!lib_dir || !front->conf_dir)
		return fail(err, ENOENT, "%s: has no /usr/lib, or no " CONF_DIR, root);
	front->front_dir = allocated(path_join(lib_dir, basename(FRONT_DIR)));
	find_conf(front);
	root_load(root, INSTALLED_FRONT, &front->installed, IGNORED);
	return 0;
}

bool front_is_here(const struct front *front)
{
	return strcmp(front->root, "/") == 0;
}

static bool is_front(const char *path)
{
	return strcmp(path, FRONT_FILE) == 0;
}

static void find_real(struct front *front)
{
	auto_free char *file = NULL;
	int misfit = 0;

	front->is_in_cache = name_list_has(&front->cache.libdtraces, FRONT_FILE);
	for_each(path, &front->cache.libdtraces) {
		if (!front->real && !is_front(*path))
			front->real = *path;
	}
	if (front->real && front->installed.size)
		file = root_resolve(front->root, front->real);
	if (file)
		misfit = fit_check(file, &front->installed, &front->why);
	front->real_is_copy = misfit == -EEXIST;
	front->is_unsuitable = misfit;
	if (misfit)
		error_set(&front->why, "%s %s", front->real, front->why.text);
}

/* Returns the target of the link at which the loader's search ends, or "". */
static const char *follow_links(const struct front *front, const struct links *links)
{
	for (size_t i = 0; i < DTCACHE_FRONT_FOLDERS; i++) {
		const char *target = links->targets[i];
		auto_free char *file = target ? root_resolve(front->root, target) : NULL;

		if (target && links_would_end_search(front->root, target))
			break;
		if (file && !fit_is_foreign(file, &front->installed))
			return target;
	}
	return "";
}

int front_check_links(const struct front *front, const struct links *links, struct error *err)
{
	const char *reached = follow_links(front, links);

	for_each(path, &front->cache.libdtraces) {
		if (root_are_one_file(front->root, reached, *path))
			return 0;
	}
	if (*reached)
		return fail(err, ERR_MISMATCH,
			    "a link leads to %s, which ldconfig has not taken for a libdtrace",
			    reached);
	return 0;
}

int front_check_leads_to_real(const struct front *front, const struct links *links,
			      struct error *err)
{
	if (front->real && !root_are_one_file(front->root, follow_links(front, links), front->real))
		return fail(err, ERR_MISMATCH, "its links do not lead to %s", front->real);
	return 0;
}

static enum front_state judge_outside_cache(struct front *front)
{
	if (!*front->conf_name)
		return FRONT_DISABLED;
	if (front->is_unsuitable)
		return front->real_is_copy ? FRONT_UNFIT : FRONT_PASSED_OVER;
	if (front->has_harmed)
		error_set(&front->why, "it was taken out, since DTrace failed with it");
	else
		error_set(&front->why, "it is not in the loader's cache");
	return FRONT_UNFIT;
}

static enum front_state judge_in_cache(struct front *front)
{
	if (!is_front(front->cache.libdtraces.items[0]) && !front->real_is_copy) {
		error_set(&front->why, "the loader finds %s before the front", front->real);
		return FRONT_PASSED_OVER;
	}
	if (front->is_unsuitable || front_check_links(front, &front->links, &front->why) ||
	    front_check_leads_to_real(front, &front->links, &front->why) ||
	    (front_is_here(front) && loadable_check(FRONT_FILE, &front->why)))
		return FRONT_UNFIT;
	if (*front->cache.for_processor) {
		error_set(&front->why,
			  "on a processor that can run it, the loader prefers %s to the front",
			  front->cache.for_processor);
		return FRONT_PASSED_OVER;
	}
	return front->real ? FRONT_IN_PLACE : FRONT_WAITING;
}

int front_survey(struct front *front)
{
	int ret;

	find_conf(front);
	links_free(&front->links);
	front->real = NULL;
	front->state = *front->conf_name ? FRONT_UNFIT : FRONT_DISABLED;
	links_read(front->front_dir, &front->links);
	ret = ldconfig_read_cache(front->root, &front->cache, &front->why);
	if (ret)
		return ret;
	find_real(front);
	front->state = front->is_in_cache ? judge_in_cache(front) : judge_outside_cache(front);
	return 0;
}

void front_free(struct front *front)
{
	free(front->conf_dir);
	free(front->front_dir);
	blob_free(&front->installed);
	name_list_free(&front->cache.libdtraces);
	links_free(&front->links);
}
