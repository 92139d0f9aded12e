// SPDX-License-Identifier: MIT
#include "cache/kernel/installed.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "cache/kernel/image.h"
#include "cache/kernel/root.h"
#include "cache/kernel/tree.h"

/* The release stands between the two. */
struct pattern {
	const char *before, *after;
};

static const struct pattern image_patterns[] = {
	{ "usr/lib/modules/", "/vmlinuz" },
	{ "lib/modules/", "/vmlinuz" },
	{ "boot/vmlinuz-", "" },
	{ "usr/lib/modules/", "/Image" },
	{ "boot/Image-", "" },
	{ "usr/lib/modules/", "/vmlinuz-virt.efi" },
	{ "lib/modules/", "/vmlinuz-virt.efi" },
	{ "usr/lib/modules/", "/vmlinux" },
	{ "usr/lib/modules/", "/vmlinux.xz" },
	{ "boot/vmlinux-", "" },
	{ NULL, NULL },
};

static const struct pattern module_patterns[] = { { "usr/lib/modules/", "" },
						  { "lib/modules/", "" },
						  { NULL, NULL } };

/* Returns NULL with errno set to ENOENT, or to what kept it from looking. */
static char *find(const char *root, const struct pattern *patterns, const char *release,
		  mode_t type)
{
	int failure = ENOENT;

	for (const struct pattern *p = patterns; p->before; p++) {
		auto_free char *path = NULL;
		char inside[PATH_MAX];
		struct stat st;

		snprintf(inside, sizeof(inside), "%s%s%s", p->before, release, p->after);
		path = root_resolve(root, inside);
		if (path && stat(path, &st) == 0 && (st.st_mode & S_IFMT) == type)
			return take_ptr(path);
		if (!path && (errno == ENOMEM || errno == EACCES || errno == EIO))
			failure = errno;
	}
	errno = failure;
	return NULL;
}

static bool is_listed(const struct blob *releases, const char *name)
{
	for (size_t i = 0; i < blob_count(releases, struct release); i++) {
		if (strcmp(blob_items(releases, struct release)[i].name, name) == 0)
			return true;
	}
	return false;
}

static int list_in(const char *root, const char *dir, const char *prefix, struct blob *releases,
		   struct error *err)
{
	auto_free char *path = root_resolve(root, dir);
	cleanup(close_directory) DIR *listing = path ? directory_open(AT_FDCWD, path) : NULL;
	const struct dirent *found;

	while (listing && (found = directory_next(listing))) {
		const char *name = found->d_name + strlen(prefix);
		auto_free char *image = NULL;
		struct release release;

		/* Arch's /boot/vmlinuz-linux is a copy under the package's name, not a release. */
		if (strncmp(found->d_name, prefix, strlen(prefix)) != 0 || *name < '0' ||
		    *name > '9' || is_listed(releases, name))
			continue;
		image = find(root, image_patterns, name, S_IFREG);
		if (!image && errno != ENOENT)
			break;
		snprintf(release.name, sizeof(release.name), "%s", name);
		if (image && blob_push(releases, &release))
			return fail_memory(err, path);
	}
	return errno && errno != ENOENT ?
		       fail_errno(err, "%s: cannot list the kernels in %s", root, dir) :
		       0;
}

static int compare_releases(const void *left, const void *right)
{
	return strverscmp(left, right);
}

int installed_list(const char *root, struct blob *releases, struct error *err)
{
	struct stat st;
	int ret;

	if (stat(root, &st))
		return fail_errno(err, "%s", root);
	ret = list_in(root, "usr/lib/modules", "", releases, err);
	ret = ret ?: list_in(root, "lib/modules", "", releases, err);
	ret = ret ?: list_in(root, "boot", "vmlinuz-", releases, err);
	if (releases->size)
		qsort(releases->data, blob_count(releases, struct release), sizeof(struct release),
		      compare_releases);
	return ret;
}

static int unknown_release(const char *root, const char *release, struct error *err)
{
	auto_blob struct blob releases = { 0 };
	int ret = installed_list(root, &releases, err);

	if (ret)
		return ret;
	error_set(err,
		  "%s: no kernel image of the release '%s'; name one with --image, or another root "
		  "with --root. Releases found:%s",
		  root, release, releases.size ? "" : " none");
	for (size_t i = 0; i < blob_count(&releases, struct release); i++)
		error_set(err, "%s %s", err->text, blob_items(&releases, struct release)[i].name);
	return -ENOENT;
}

static int open_image(struct source *source, const char *image, const char *root,
		      const char *module_dir, struct error *err)
{
	cleanup(object_free) struct btf_object vmlinux = { 0 };
	auto_blob struct blob bytes = { 0 };
	int ret;

	source->reader = image_read_compressed;
	source->vmlinux_path = strdup(image);
	if (!source->vmlinux_path)
		return fail_memory(err, image);
	ret = file_load(image, LIMIT_UNPACKED_SIZE, &bytes, err) ?:
		      image_read(&bytes, image, &vmlinux, source->release, err);
	if (ret)
		return ret;
	source_adopt(source, &vmlinux);
	return module_dir ? tree_list_modules(&source->modules, root, module_dir, err) : 0;
}

int installed_open_image(struct source *source, const char *image, const char *module_dir,
			 struct error *err)
{
	*source = (struct source){ 0 };
	return open_image(source, image, "/", module_dir, err);
}

int installed_open(struct source *source, const char *root, const char *release, struct error *err)
{
	auto_free char *image = find(root, image_patterns, release, S_IFREG);
	auto_free char *module_dir = image ? find(root, module_patterns, release, S_IFDIR) : NULL;

	*source = (struct source){ 0 };
	if (!module_dir && errno != ENOENT)
		return fail_errno(err, "%s: cannot look for the release '%s'", root, release);
	if (!image)
		return unknown_release(root, release, err);
	snprintf(source->release, sizeof(source->release), "%s", release);
	return open_image(source, image, root, module_dir, err);
}
