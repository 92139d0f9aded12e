// SPDX-License-Identifier: MIT
#include "cache/store/freeze.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>
#include <time.h>

#include "cache/base/cleanup.h"

#define TEST_NAME ".freeze-test"
#define OPEN_FLAGS (O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY)
#define YEAR (365L * 24 * 60 * 60)

/*
 * These can be frozen, and set access times themselves. Over NFS or below an overlay, a time that
 * stands still means nothing.
 */
static bool can_tell_on(int fd)
{
	struct statfs fs;

	if (fstatfs(fd, &fs) || fs.f_flags & ST_NOATIME)
		return false;
	switch ((unsigned int)fs.f_type) {
	case EXT4_SUPER_MAGIC:
	case XFS_SUPER_MAGIC:
	case BTRFS_SUPER_MAGIC:
	case F2FS_SUPER_MAGIC:
		return true;
	default:
		return false;
	}
}

void freeze_prepare(int dir)
{
	const time_t now = time(NULL);
	const struct timespec times[] = { { .tv_nsec = UTIME_OMIT },
					  { .tv_sec = now + 10 * YEAR } };
	auto_close int fd = -1;
	struct stat st;

	if (!can_tell_on(dir) ||
	    (fstatat(dir, TEST_NAME, &st, AT_SYMLINK_NOFOLLOW) == 0 && st.st_mtime > now + YEAR))
		return;
	fd = openat(dir, TEST_NAME, OPEN_FLAGS | O_CREAT, 0644);
	if (fd >= 0 && fchmod(fd, 0644) == 0)
		futimens(fd, times);
}

static bool is_before(const struct timespec *a, const struct timespec *b)
{
	return a->tv_sec != b->tv_sec ? a->tv_sec < b->tv_sec : a->tv_nsec < b->tv_nsec;
}

/* Returns false if reading @fd has moved its access time to the present, or if that is unknown. */
static bool access_time_stands_still(int fd)
{
	struct timespec before, after;
	struct stat earlier, st;
	char unused;

	/* A file's time lies between the coarse clock and the exact one. */
	if (fstat(fd, &earlier) || clock_gettime(CLOCK_REALTIME_COARSE, &before) ||
	    read(fd, &unused, 1) < 0 || fstat(fd, &st) || clock_gettime(CLOCK_REALTIME, &after))
		return false;
	/* A time that has moved settles it, even in a program that is given a false clock. */
	if (is_before(&earlier.st_atim, &st.st_atim) || is_before(&st.st_atim, &earlier.st_atim))
		return false;
	if (!S_ISREG(st.st_mode) || st.st_mtime <= after.tv_sec || st.st_mtime < st.st_atime)
		return false;
	/* The file system may keep no nanoseconds. */
	if (!st.st_atim.tv_nsec)
		before.tv_nsec = 0;
	return is_before(&st.st_atim, &before) || is_before(&after, &st.st_atim);
}

bool freeze_is_on(int dir)
{
	auto_close int fd = can_tell_on(dir) ? openat(dir, TEST_NAME, OPEN_FLAGS) : -1;
	int attributes = 0;

	if (fd < 0 || !access_time_stands_still(fd))
		return false;
	/* `chattr +A` stops the access time of a single file. */
	return ioctl(fd, FS_IOC_GETFLAGS, &attributes) == 0 && !(attributes & FS_NOATIME_FL);
}
