// SPDX-License-Identifier: MIT
#include "cache/upkeep/last_use.h"

#include <fcntl.h>
#include <sys/param.h>

#include "cache/base/file.h"
#include "cache/entry/name.h"
#include "cache/store/files.h"
#include "cache/store/freeze.h"
#include "cache/upkeep/notebook.h"

#define USAGE_DIR ".usage"
#define RELATIME_SECONDS (24 * 60 * 60)

static int open_usage_in(int dir)
{
	auto_close int fd = TEMP_FAILURE_RETRY(
		openat(dir, USAGE_DIR, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
	struct error unused;
	struct stat st;

	if (fd < 0 || fstat(fd, &st) || file_check_trust(&st, USAGE_DIR, &unused))
		return -1;
	return take_fd(fd);
}

static int make_usage_in(int dir)
{
	const int usage = open_usage_in(dir);

	if (usage >= 0)
		return usage;
	if (mkdirat(dir, USAGE_DIR, 0755) == 0)
		fchmodat(dir, USAGE_DIR, 0755, 0);
	return open_usage_in(dir);
}

static int open_usage_of(const struct store *store)
{
	struct error unused;
	auto_close int dir = store->place == PLACE_PACKAGED ? -1 : store_open(store, &unused);

	return dir < 0 ? -1 : open_usage_in(dir);
}

static bool read_file(const struct store *store, const char *stem)
{
	struct error unused;
	auto_close int usage = open_usage_of(store);
	auto_close int fd = usage < 0 ? -1 : store_open_file(usage, stem, stem, &unused);
	char byte;

	return fd >= 0 && read(fd, &byte, 1) >= 0;
}

void last_use_note(const struct stores *stores, const struct key *key)
{
	cleanup(notebook_close) struct notebook notebook = notebook_open(stores);
	char stem[FILE_NAME_SIZE];

	file_name_stem(stem, key);
	for (size_t i = 0; i < stores->count; i++) {
		if (read_file(&stores->list[i], stem))
			break;
	}
	notebook_write(&notebook, stem, 0, ".", 1);
}

static void keep_latest(void *latest, int fd, const struct stat *st)
{
	*(time_t *)latest = MAX(*(time_t *)latest, st->st_mtime);
}

static time_t noted_time(const struct stores *stores, const char *stem)
{
	time_t latest = 0;

	notebook_visit(stores, stem, keep_latest, &latest);
	return latest;
}

struct last_use last_use_find(const struct stores *stores, const struct key *key)
{
	char stem[FILE_NAME_SIZE];
	time_t exact = noted_time(stores, file_name_stem(stem, key)), accessed = 0;

	for (size_t i = 0; i < stores->count; i++) {
		auto_close int usage = open_usage_of(&stores->list[i]);
		struct stat st;

		if (usage >= 0 && fstatat(usage, stem, &st, AT_SYMLINK_NOFOLLOW) == 0) {
			exact = MAX(exact, st.st_mtime);
			accessed = MAX(accessed, st.st_atime);
		}
	}
	if (accessed > exact)
		return (struct last_use){ accessed, accessed + RELATIME_SECONDS };
	return (struct last_use){ exact, exact };
}

static void save_one(int usage, const char *stem, time_t noted)
{
	const struct timespec times[] = { { .tv_sec = noted }, { .tv_sec = noted } };
	auto_close int fd = -1;
	struct stat st;

	if (fstatat(usage, stem, &st, AT_SYMLINK_NOFOLLOW) == 0 &&
	    (noted <= st.st_mtime || noted < st.st_atime))
		return;
	fd = openat(usage, stem, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0644);
	if (fd >= 0 && futimens(fd, times) == 0)
		fchmod(fd, 0644);
}

void last_use_save(const struct stores *stores, const struct store *store, int dir)
{
	auto_vector stored_file_list files = { 0 };
	char stem[FILE_NAME_SIZE];
	auto_close int usage = -1;
	struct key last = { 0 };
	struct error unused;

	if (freeze_is_on(dir))
		return;
	store_list(store, dir, "", &files, &unused);
	for_each(file, &files) {
		struct file_name name;
		const char *rest = file_name_parse(file->name, &name);

		if (!rest || *rest || !file_kind_holds_types(name.kind) ||
		    key_equal(&name.key, &last))
			continue;
		last = name.key;
		if (usage < 0)
			usage = make_usage_in(dir);
		if (usage < 0)
			return;
		file_name_stem(stem, &name.key);
		save_one(usage, stem, noted_time(stores, stem));
	}
}

void last_use_forget(const struct store *store, int dir, const struct key *key)
{
	auto_close int usage = open_usage_in(dir);
	auto_vector stored_file_list files = { 0 };
	char stem[FILE_NAME_SIZE] = "";
	struct error unused;

	if (usage < 0)
		return;
	store_list(store, usage, key ? file_name_stem(stem, key) : "", &files, &unused);
	for_each(file, &files)
		store_remove(usage, file, false);
	if (!key)
		unlinkat(dir, USAGE_DIR, AT_REMOVEDIR);
}
