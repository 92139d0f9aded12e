// SPDX-License-Identifier: MIT
#include "tools/entries/room.h"

#include <libgen.h>
#include <sys/statvfs.h>

#include "cache/base/quantity.h"
#include "cache/entry/name.h"
#include "cache/update/commit.h"
#include "cache/update/convert.h"
#include "tools/cli/allocate.h"
#include <sys/resource.h>

/* A lock and a temporary file. */
#define INODES_OF_A_WRITER 2

/* Gives 0 if it cannot be converted. */
static uint64_t size_of_entry(const struct context *context, struct source *source)
{
	cleanup(entry_set_free) struct entry_set set = { .key = source->vmlinux.key };
	cleanup(plan_free) struct plan plan = { 0 };

	if (source_list_modules(source, IGNORED) ||
	    plan_init(&plan, context, &source->vmlinux, &source->modules, &set, IGNORED) ||
	    convert_missing(&plan, NULL, IGNORED) || commit_to_memory(&plan, IGNORED))
		return 0;
	return set.base->bytes.size;
}

static int check_free(const struct store *store, uint64_t needed, uint64_t leftovers,
		      struct error *err)
{
	char needed_text[QUANTITY_TEXT_SIZE], free_text[QUANTITY_TEXT_SIZE];
	auto_free char *copy = xstrdup(store->path);
	struct statvfs fs = { 0 };
	uint64_t free;

	/* A store that is missing would be made on the file system above it. */
	for (char *dir = copy; statvfs(dir, &fs) && strlen(dir) > 1;)
		dir = dirname(dir);
	if (fs.f_files && fs.f_favail < INODES_OF_A_WRITER && !leftovers)
		return fail(err, ENOSPC, "%s: its file system is out of inodes", store->path);
	/* Some file systems have no size. Root may use the blocks that are reserved. */
	if (!fs.f_blocks)
		return 0;
	free = (uint64_t)(geteuid() ? fs.f_bavail : fs.f_bfree) * fs.f_frsize + leftovers;
	if (!free)
		return fail(err, ENOSPC, "%s: its file system is full", store->path);
	if (needed <= free)
		return 0;
	return fail(err, ENOSPC, "%s: its file system has %s free, and the entry needs %s",
		    store->path, quantity_format_size(free_text, free),
		    quantity_format_size(needed_text, needed));
}

int room_check_not_full(const struct store *store, uint64_t leftovers, struct error *err)
{
	return check_free(store, 0, leftovers, err);
}

int room_check_entry(const struct context *context, const struct store *store,
		     struct source *source, uint64_t leftovers, struct error *err)
{
	char name[FILE_NAME_SIZE];
	auto_free char *path =
		xasprintf("%s/%s", store->path, file_name_of_entry(name, &source->vmlinux.key));
	const uint64_t needed = size_of_entry(context, source);
	struct rlimit limit;
	struct stat st;

	if (lstat(path, &st) == 0 && S_ISDIR(st.st_mode))
		return fail(err, EISDIR, "%s: is a directory, which no entry can replace", path);
	if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && needed > limit.rlim_cur)
		return fail(err, EFBIG, "%s: would be larger than 'ulimit -f' allows", path);
	return check_free(store, needed, leftovers, err);
}
