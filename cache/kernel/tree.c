// SPDX-License-Identifier: MIT
#include "cache/kernel/tree.h"

#include <fts.h>
#include <string.h>

#include "cache/base/file.h"
#include "cache/kernel/root.h"

enum rank {
	RANK_UPDATES,
	RANK_EXTRA,
	RANK_OTHER,
	RANK_WEAK
};

static enum rank rank_of(const FTSENT *file)
{
	while (file->fts_level > 1)
		file = file->fts_parent;
	if (strcmp(file->fts_name, "updates") == 0)
		return RANK_UPDATES;
	if (strcmp(file->fts_name, "extra") == 0)
		return RANK_EXTRA;
	return strcmp(file->fts_name, "weak-updates") == 0 ? RANK_WEAK : RANK_OTHER;
}

static bool is_module(const char *suffix)
{
	static const char *const suffixes[] = { ".ko",	   ".ko.gz",  ".ko.xz",
						".ko.zst", ".ko.lz4", ".ko.bz2" };

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		if (strcmp(suffix, suffixes[i]) == 0)
			return true;
	}
	return false;
}

static int visit(struct module_list *list, const char *root, const FTSENT *file, struct error *err)
{
	size_t length = strcspn(file->fts_name, "."), root_length = strlen(root);
	auto_free char *target = NULL;

	if (file->fts_info == FTS_DNR || file->fts_info == FTS_ERR ||
	    (file->fts_info == FTS_NS && !file->fts_level)) {
		errno = file->fts_errno;
		return fail_errno(err, "%s: cannot list", file->fts_path);
	}
	if (!file->fts_level && file->fts_info != FTS_D && file->fts_info != FTS_DP)
		return fail(err, ENOTDIR, "%s: not a directory", file->fts_path);
	if (file->fts_info == FTS_D || file->fts_info == FTS_DP ||
	    !is_module(file->fts_name + length))
		return 0;

	while (root_length && root[root_length - 1] == '/')
		root_length--;
	if (file->fts_info == FTS_SL && root_length) {
		target = root_resolve(root, file->fts_path + root_length);
		if (!target)
			return errno == ENOMEM ? fail_memory(err, file->fts_path) : 0;
	}
	return module_list_add(list, file->fts_name, length, target ?: file->fts_path,
			       rank_of(file), err);
}

int tree_list_modules(struct module_list *list, const char *root, const char *dir,
		      struct error *err)
{
	char *const paths[] = { (char *)dir, NULL };
	FTS *walk = fts_open(paths, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
	const FTSENT *file;
	int ret = 0;

	if (!walk)
		return fail_errno(err, "%s: cannot list", dir);
	while (!ret && (errno = 0, file = fts_read(walk)))
		ret = visit(list, root, file, err);
	if (!ret && errno)
		ret = fail_errno(err, "%s: cannot list", dir);
	fts_close(walk);
	module_list_settle(list);
	return ret;
}
