// SPDX-License-Identifier: MIT
#include "cache/store/inventory.h"

#include <fcntl.h>
#include <stdio.h>

#include "cache/base/file.h"
#include "cache/base/quantity.h"
#include "cache/source/notes.h"
#include "cache/store/claim.h"

static int newest_first(const void *left, const void *right)
{
	const struct stored_file *a = left, *b = right;

	if (a->st.st_mtim.tv_sec != b->st.st_mtim.tv_sec)
		return a->st.st_mtim.tv_sec < b->st.st_mtim.tv_sec ? 1 : -1;
	if (a->st.st_mtim.tv_nsec != b->st.st_mtim.tv_nsec)
		return a->st.st_mtim.tv_nsec < b->st.st_mtim.tv_nsec ? 1 : -1;
	return strcmp(a->name, b->name);
}

int inventory_take(int dir, const char *dir_path, struct blob *files, struct error *err)
{
	cleanup(close_directory) DIR *listing = directory_open(dir, ".");
	const struct dirent *found;

	while (listing && (found = directory_next(listing))) {
		struct stored_file file;
		const char *suffix = key_parse_file_name(found->d_name, &file.key, &file.version);

		if (!suffix || (*suffix && !claim_is_suffix(suffix)) ||
		    fstatat(dir, found->d_name, &file.st, AT_SYMLINK_NOFOLLOW))
			continue;
		file.is_entry = !*suffix;
		snprintf(file.name, sizeof(file.name), "%s", found->d_name);
		if (blob_push(files, &file))
			return fail_memory(err, dir_path);
	}
	if (!listing || errno)
		return fail_errno(err, "%s: cannot list", dir_path);
	if (files->size)
		qsort(files->data, blob_count(files, struct stored_file),
		      sizeof(struct stored_file), newest_first);
	return 0;
}

int inventory_remove(int dir, const struct stored_file *file, bool dry_run)
{
	cleanup(claim_release) struct claim claim = CLAIM_NONE;
	struct stat now;

	if (!S_ISREG(file->st.st_mode))
		return -EBUSY;
	if (!file->is_entry) {
		int ret = claim_abandoned(&claim, dir, file->name);

		claim.name[0] = '\0';
		if (ret)
			return ret == -EWOULDBLOCK || ret == -ENOENT ? -EBUSY : ret;
	}
	if (fstatat(dir, file->name, &now, AT_SYMLINK_NOFOLLOW) || now.st_ino != file->st.st_ino)
		return -EBUSY;
	return dry_run || unlinkat(dir, file->name, 0) == 0 ? 0 :
	       errno == ENOENT				    ? -EBUSY :
							      negative_errno();
}

static uint64_t size_cap(const struct log *log)
{
	const char *text = secure_getenv("DTRACE_CACHE_MAX_SIZE");
	uint64_t cap = DEFAULT_SIZE_CAP;

	if (text && *text && !quantity_parse_size(text, &cap))
		log_warn(log, "DTRACE_CACHE_MAX_SIZE: '%s' is not a size such as 500M", text);
	return cap;
}

void inventory_trim(int dir, const char *dir_path, const struct key *keep, const struct log *log)
{
	auto_blob struct blob list = { 0 };
	uint64_t cap = size_cap(log), total = 0;
	const struct stored_file *files;
	struct build_id running = { 0 };
	struct error err;
	size_t count;

	if (inventory_take(dir, dir_path, &list, &err))
		return;
	files = blob_items(&list, struct stored_file);
	count = blob_count(&list, struct stored_file);
	for (size_t i = 0; i < count; i++) {
		if (files[i].is_entry)
			total += files[i].st.st_size;
		else if (inventory_remove(dir, &files[i], false) == 0)
			log_debug(log, "removed %s/%s, which a writer left", dir_path,
				  files[i].name);
	}
	if (total <= cap || notes_running_build_id(&running, &err))
		return;

	while (total > cap && count--) {
		const struct stored_file *file = &files[count];

		if (!file->is_entry || file->version > FORMAT_VERSION ||
		    key_equal(&file->key, keep) ||
		    (running.size && build_id_equal(&file->key.build_id, &running)))
			continue;
		if (inventory_remove(dir, file, false) == 0) {
			total -= file->st.st_size;
			log_debug(log, "removed %s/%s to keep the store under its cap", dir_path,
				  file->name);
		}
	}
}
