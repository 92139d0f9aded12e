// SPDX-License-Identifier: MIT
#include "cache/store/claim.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>

#include "cache/base/cleanup.h"
#include "cache/base/error.h"

#define LOCK_SUFFIX ".lock"
#define TEMPORARY_SUFFIX ".tmp"
#define TEMPORARY_DIGITS 8
#define NANOSECONDS 1000000000
#define STEM_MAX 230

static int try_claim(struct claim *claim, int flags)
{
	auto_close int fd = TEMP_FAILURE_RETRY(
		openat(claim->dir, claim->name,
		       flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY, 0600));
	struct stat held, named;

	if (fd < 0)
		return negative_errno();
	if (TEMP_FAILURE_RETRY(flock(fd, LOCK_EX | LOCK_NB))) {
		if (errno == EWOULDBLOCK || !(flags & O_CREAT))
			return negative_errno();
		/* A file system without locks: go on unguarded. Renaming is safe all the same. */
	}
	if (fstat(fd, &held))
		return negative_errno();
	if (fstatat(claim->dir, claim->name, &named, AT_SYMLINK_NOFOLLOW) ||
	    named.st_ino != held.st_ino) {
		errno = EWOULDBLOCK;
		return -EWOULDBLOCK;
	}
	claim->fd = take_fd(fd);
	return 0;
}

static int64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (int64_t)time.tv_sec * NANOSECONDS + time.tv_nsec;
}

int claim_lock(struct claim *claim, int dir, const char *name)
{
	int64_t deadline = now() + (int64_t)LOCK_WAIT_SECONDS * NANOSECONDS;
	struct timespec pause = { .tv_nsec = NANOSECONDS / 1000 };
	int ret;

	*claim = (struct claim){ .dir = dir, .fd = -1 };
	snprintf(claim->name, sizeof(claim->name), "%.*s" LOCK_SUFFIX, STEM_MAX, name);
	while ((ret = try_claim(claim, O_RDWR | O_CREAT)) == -EWOULDBLOCK) {
		if (now() > deadline) {
			errno = ETIMEDOUT;
			return -ETIMEDOUT;
		}
		nanosleep(&pause, NULL);
		if (pause.tv_nsec < NANOSECONDS / 100)
			pause.tv_nsec *= 2;
	}
	/* Whatever the umask, this user's other writers must be able to open it. */
	if (!ret)
		fchmod(claim->fd, 0600);
	return ret;
}

int claim_temporary(struct claim *claim, int dir, const char *name)
{
	int ret = -EEXIST;

	*claim = (struct claim){ .dir = dir, .fd = -1 };
	for (int tries = 0; tries < 100 && (ret == -EEXIST || ret == -EWOULDBLOCK); tries++) {
		uint32_t unique = (uint32_t)now() ^ (uint32_t)getpid() << 16;

		snprintf(claim->name, sizeof(claim->name), "%.*s" TEMPORARY_SUFFIX "%0*x", STEM_MAX,
			 name, TEMPORARY_DIGITS, unique);
		ret = try_claim(claim, O_RDWR | O_CREAT | O_EXCL);
	}
	return ret;
}

int claim_abandoned(struct claim *claim, int dir, const char *name)
{
	*claim = (struct claim){ .dir = dir, .fd = -1 };
	snprintf(claim->name, sizeof(claim->name), "%s", name);
	return try_claim(claim, O_RDWR);
}

void claim_release(struct claim *claim)
{
	int saved = errno;

	if (claim->fd < 0)
		return;
	if (claim->name[0])
		unlinkat(claim->dir, claim->name, 0);
	/* A mapping of the file, or a forked child, would keep the lock past close(). */
	flock(claim->fd, LOCK_UN);
	close(take_fd(claim->fd));
	errno = saved;
}

const char *claim_suffix(const char *name)
{
	const char *suffix = strrchr(name, '.');
	size_t start = strlen(TEMPORARY_SUFFIX);

	if (!suffix || strcmp(suffix, LOCK_SUFFIX) == 0)
		return suffix;
	if (strncmp(suffix, TEMPORARY_SUFFIX, start) != 0 ||
	    strlen(suffix) != start + TEMPORARY_DIGITS)
		return NULL;
	return strspn(suffix + start, "0123456789abcdef") == TEMPORARY_DIGITS ? suffix : NULL;
}
