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

/* A time without nanoseconds may be from a file system that keeps none. */
static bool is_before(const struct timespec *stamp, const struct timespec *now)
{
	if (stamp->tv_sec != now->tv_sec)
		return stamp->tv_sec < now->tv_sec;
	return stamp->tv_nsec && stamp->tv_nsec < now->tv_nsec;
}

bool freeze_is_on(int dir)
{
	auto_close int fd = can_tell_on(dir) ? openat(dir, TEST_NAME, OPEN_FLAGS) : -1;
	struct timespec now;
	int attributes = 0;
	struct stat st;
	char unused;

	/* This is the clock by which files are stamped. */
	if (fd < 0 || clock_gettime(CLOCK_REALTIME_COARSE, &now) || read(fd, &unused, 1) < 0 ||
	    fstat(fd, &st))
		return false;
	if (!S_ISREG(st.st_mode) || st.st_mtime <= now.tv_sec || !is_before(&st.st_atim, &now))
		return false;
	/* `chattr +A` stops the access time of a single file. */
	return ioctl(fd, FS_IOC_GETFLAGS, &attributes) == 0 && !(attributes & FS_NOATIME_FL);
}
