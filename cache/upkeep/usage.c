// SPDX-License-Identifier: MIT
#include "cache/upkeep/usage.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>

#include "cache/base/file.h"
#include "cache/entry/name.h"
#include "cache/store/files.h"

#define USAGE_DIR ".usage"
#define REASON_FILE "reason"
#define REASON_SIZE sizeof(((struct usage_counts *)0)->last_reason)

static const char *const count_files[OUTCOME_COUNT] = { "hits", "misses", "stood-aside" };

static int open_usage_in(int dir)
{
	auto_close int fd = TEMP_FAILURE_RETRY(
		openat(dir, USAGE_DIR, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
	struct error unused;
	struct stat st;

	return fd < 0 || fstat(fd, &st) || file_check_trust(&st, USAGE_DIR, &unused) ? -1 :
										       take_fd(fd);
}

static int open_for_reading(const struct store *store)
{
	struct error unused;
	auto_close int dir = store->place == PLACE_PACKAGED ? -1 : store_open(store, &unused);

	return dir < 0 ? -1 : open_usage_in(dir);
}

static int open_for_writing(const struct stores *stores)
{
	struct error unused;
	const struct store *store = stores_find_writable(stores, &unused);
	auto_close int dir = store ? store_open(store, &unused) : -1;

	if (dir < 0)
		return -1;
	if (mkdirat(dir, USAGE_DIR, 0755) == 0)
		fchmodat(dir, USAGE_DIR, 0755, 0);
	return open_usage_in(dir);
}

/* Returns a descriptor to which @size more bytes can be written without SIGXFSZ; or -1. */
static int open_file(int usage, const char *name, int flags, size_t size)
{
	auto_close int fd = TEMP_FAILURE_RETRY(
		openat(usage, name,
		       flags | O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0644));
	struct rlimit limit;
	struct stat st;

	if (fd < 0 || fstat(fd, &st) || !S_ISREG(st.st_mode) || getrlimit(RLIMIT_FSIZE, &limit))
		return -1;
	if ((st.st_mode & 0777) != 0644)
		fchmod(fd, 0644);
	/* Other writers may append in between, hence the margin. */
	return size && st.st_size + size + 4096 > limit.rlim_cur ? -1 : take_fd(fd);
}

static void put(int usage, const char *name, int flags, const void *data, size_t size)
{
	auto_close int fd = open_file(usage, name, flags, size);

	if (fd >= 0)
		file_write(fd, &(struct iovec){ (void *)data, size }, 1);
}

static void mark(int usage, const struct key *key)
{
	char stem[FILE_NAME_SIZE];
	auto_close int fd = open_file(usage, file_name_stem(stem, key), 0, 0);

	if (fd >= 0)
		futimens(fd, NULL);
}

void usage_count_start(const struct stores *stores, bool hit, const struct key *key)
{
	auto_close int usage = open_for_writing(stores);

	if (usage < 0)
		return;
	put(usage, count_files[hit ? OUTCOME_HIT : OUTCOME_MISS], O_APPEND, ".", 1);
	if (key)
		mark(usage, key);
}

void usage_count_aside(const struct stores *stores, const char *reason)
{
	auto_close int usage = open_for_writing(stores);
	char padded[REASON_SIZE] = "";

	if (usage < 0)
		return;
	put(usage, count_files[OUTCOME_STOOD_ASIDE], O_APPEND, ".", 1);
	/* One write of a fixed size, so that two writers never leave a mixture. */
	snprintf(padded, sizeof(padded), "%s", reason);
	put(usage, REASON_FILE, 0, padded, sizeof(padded));
}

void usage_mark_used(const struct stores *stores, const struct key *key)
{
	auto_close int usage = open_for_writing(stores);

	if (usage >= 0)
		mark(usage, key);
}

static void read_reason(int usage, struct usage_counts *out)
{
	struct error unused;
	auto_close int fd = store_open_file(usage, REASON_FILE, REASON_FILE, &unused);
	char reason[REASON_SIZE] = "";
	struct stat st;

	if (fd < 0 || fstat(fd, &st) || st.st_mtime < out->last_reason_time ||
	    read(fd, reason, sizeof(reason) - 1) <= 0)
		return;
	memcpy(out->last_reason, reason, sizeof(reason));
	out->last_reason_time = st.st_mtime;
}

void usage_read_counts(const struct stores *stores, struct usage_counts *out)
{
	*out = (struct usage_counts){ 0 };
	for (size_t i = 0; i < stores->count; i++) {
		auto_close int usage = open_for_reading(&stores->list[i]);
		struct stat st;

		if (usage < 0)
			continue;
		for (int outcome = 0; outcome < OUTCOME_COUNT; outcome++) {
			if (fstatat(usage, count_files[outcome], &st, AT_SYMLINK_NOFOLLOW) == 0)
				out->starts[outcome] += st.st_size;
		}
		read_reason(usage, out);
	}
}

time_t usage_last_used(const struct stores *stores, const struct key *key)
{
	char stem[FILE_NAME_SIZE];
	time_t last = 0;

	file_name_stem(stem, key);
	for (size_t i = 0; i < stores->count; i++) {
		auto_close int usage = open_for_reading(&stores->list[i]);
		struct stat st;

		if (usage >= 0 && fstatat(usage, stem, &st, AT_SYMLINK_NOFOLLOW) == 0 &&
		    st.st_mtime > last)
			last = st.st_mtime;
	}
	return last;
}

void usage_forget(const struct store *store, int dir, const struct key *key)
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
