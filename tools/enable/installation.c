// SPDX-License-Identifier: MIT
#include "tools/enable/installation.h"

#include <libgen.h>
#include <stdio.h>

#include "cache/base/loadable.h"
#include "cache/source/hash.h"
#include "libdtrace/adapter/protocol.h"
#include "libdtrace/unpack/unpack.h"
#include "tools/check/examiner/protocol.h"
#include "tools/enable/fit.h"
#include "tools/enable/runner.h"
#include "tools/enable/sync.h"
#include "tools/kernel/package/root.h"

static const struct library {
	const char *path;
	bool is_needed; /* by every start that takes the cache */
} libraries[] = {
	{ INSTALLED_ADAPTER, true },
	{ DTCACHE_LIBRARY, true },
	{ INSTALLED_FRONT, true },
	{ DTCACHE_LIBEXECDIR "/" UNPACKER_NAME, false },
	{ DTCACHE_LIBEXECDIR "/" EXAMINER_NAME, false },
};

/* A start says nothing if one of them is missing or cut short. */
static int check_whole(const struct front *front, const char *path, struct error *err)
{
	if (!root_has_file(front->root, path))
		return fail(err, ENOENT, "%s is missing: install dtrace-cache first", path);
	if (front_is_here(front) && loadable_check(path, err))
		return fail(err, ERR_DAMAGED, "%s: install dtrace-cache again", err->text);
	return 0;
}

static int check_front_dir(const char *root, struct error *err)
{
	int ret = root_check_trust(root, FRONT_FILE, err);
	char folder[PATH_MAX];

	for (int i = 1; !ret && i <= DTCACHE_FRONT_FOLDERS; i++) {
		snprintf(folder, sizeof(folder), FRONT_DIR "/%d", i);
		ret = root_check_trust(root, folder, err);
	}
	return ret;
}

/*
 * Without us, a libdtrace that somebody puts into one of these is loaded only once root has run
 * ldconfig. Through a link it would be loaded at once, in place of the real one.
 */
static int check_dirs_before_real(const struct front *front, const struct links *links,
				  struct error *err)
{
	for (size_t i = 0; i < DTCACHE_FRONT_FOLDERS && links->targets[i]; i++) {
		if (front->real && root_are_one_file(front->root, links->targets[i], front->real))
			break;
		if (root_check_trust(front->root, links->targets[i], err))
			return fail(err, ERR_UNTRUSTED, "the front would look for %s, but %s",
				    links->targets[i], err->text);
	}
	return 0;
}

int installation_check(const struct front *front, const struct links *links, struct error *err)
{
	int ret = 0;

	for (size_t i = 0; !ret && i < ARRAY_SIZE(libraries); i++) {
		ret = root_check_trust(front->root, libraries[i].path, err);
		if (!ret && libraries[i].is_needed)
			ret = check_whole(front, libraries[i].path, err);
	}
	if (!ret && !has_string(&front->installed, DTCACHE_REAL_SONAME))
		return fail(err, ERR_DAMAGED,
			    INSTALLED_FRONT " is damaged or of another version: install "
					    "dtrace-cache again");
	if (!ret)
		ret = check_front_dir(front->root, err);
	return ret ?: check_dirs_before_real(front, links, err);
}

/* A file that cannot be read counts as empty. */
static uint64_t mix_file(uint64_t so_far, const char *root, const char *path)
{
	auto_blob struct blob bytes = { 0 };

	root_load(root, path, &bytes, IGNORED);
	return hash_mix(so_far, bytes.data, bytes.size);
}

uint64_t installation_hash(const struct front *front)
{
	uint64_t hash = mix_file(0, front->root, PACKAGED_DTRACE);

	for (size_t i = 0; i < ARRAY_SIZE(libraries); i++)
		hash = mix_file(hash, front->root, libraries[i].path);
	return front->real ? mix_file(hash, front->root, front->real) : hash;
}

int installation_sync(const char *root, struct error *err)
{
	int ret = 0;

	for (size_t i = 0; !ret && i < ARRAY_SIZE(libraries); i++) {
		auto_free char *path = root_resolve(root, libraries[i].path);

		if (path)
			ret = sync_path(path, err) ?: sync_path(dirname(path), err);
	}
	return ret;
}
