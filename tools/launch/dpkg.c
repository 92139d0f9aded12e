// SPDX-License-Identifier: MIT
#include "tools/launch/dpkg.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "cache/base/cleanup.h"
#include "tools/launch/programs.h"

#define PACKAGE "dtrace-cache"
#define PAUSE_MS 10

static const char diverted[] = DIVERTED_DTRACE;

/* Leaves the first line of its output in @answer. Its messages go to our stderr. */
static int run(const char *root, const char *action, char answer[PATH_MAX], struct error *err)
{
	const char *argv[] = { "dpkg-divert",	"--quiet",  "--no-rename", "--package",
			       PACKAGE,		"--divert", diverted,	   action,
			       PACKAGED_DTRACE, NULL,	    NULL,	   NULL };
	auto_close int output = memfd_create("dpkg-divert's output", MFD_CLOEXEC);
	posix_spawn_file_actions_t actions;
	int code = output < 0 ? errno : posix_spawn_file_actions_init(&actions), status;
	pid_t pid = 0;

	/* Either would have it record the diversion in another system than that of the files. */
	unsetenv("DPKG_ROOT");
	unsetenv("DPKG_ADMINDIR");
	if (strcmp(root, "/") != 0) {
		memmove(argv + 3, argv + 1, sizeof(argv) - 3 * sizeof(*argv));
		argv[1] = "--root";
		argv[2] = root;
	}
	if (!code) {
		code = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
		code = code ?: posix_spawnp(&pid, argv[0], &actions, NULL, (char **)argv, environ);
		posix_spawn_file_actions_destroy(&actions);
	}
	if (code)
		return fail(err, code, "cannot run dpkg-divert: %s", strerror(code));
	if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0 || status)
		return fail(err, EIO, "dpkg-divert %s " PACKAGED_DTRACE " failed", action);
	memset(answer, 0, PATH_MAX);
	if (pread(output, answer, PATH_MAX - 1, 0) < 0)
		return fail_errno(err, "cannot read the output of dpkg-divert");
	answer[strcspn(answer, "\n")] = '\0';
	return 0;
}

bool dpkg_is_there(const char *root)
{
	char path[PATH_MAX];
	struct stat st;

	/* Other systems may have dpkg as a mere tool, with an empty database. */
	snprintf(path, sizeof(path), "%s/var/lib/dpkg/status", root);
	if (stat(path, &st) == 0 && st.st_size)
		return true;
	/* A new root's is empty too, until the run of dpkg that installs us has ended. */
	snprintf(path, sizeof(path), "%s/var/lib/dpkg/info/" PACKAGE ".list", root);
	return stat(path, &st) == 0;
}

static int lock_file(struct dpkg_lock *lock, const char *root, const char *name, int wait_seconds,
		     struct error *err)
{
	const struct flock whole = { .l_type = F_WRLCK };
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "%s/var/lib/dpkg/%s", strcmp(root, "/") == 0 ? "" : root,
		 name);
	fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0640);
	if (fd < 0)
		return fail_errno(err, "%s", path);
	lock->fds[lock->count++] = fd;
	for (int left = wait_seconds * 1000; fcntl(fd, F_SETLK, &whole); left -= PAUSE_MS) {
		if (errno != EAGAIN && errno != EACCES)
			return fail_errno(err, "%s: cannot lock", path);
		if (left <= 0)
			return fail(err, ETIMEDOUT,
				    "%s: a package manager has held this lock for %d seconds: run "
				    "this again when it has ended",
				    path, wait_seconds);
		usleep(PAUSE_MS * 1000);
	}
	return 0;
}

int dpkg_lock(struct dpkg_lock *lock, const char *root, int wait_seconds, struct error *err)
{
	int ret = 0;

	if (!dpkg_is_there(root) || getenv("DPKG_RUNNING_VERSION"))
		return 0;
	/* apt holds the first lock while it runs its hooks, and says so. */
	if (!getenv("DPKG_FRONTEND_LOCKED"))
		ret = lock_file(lock, root, "lock-frontend", wait_seconds, err);
	return ret ?: lock_file(lock, root, "lock", wait_seconds, err);
}

void dpkg_unlock(struct dpkg_lock *lock)
{
	while (lock->count)
		close(lock->fds[--lock->count]);
}

int dpkg_query(const char *root, enum dpkg_state *out, struct error *err)
{
	char text[PATH_MAX];
	int ret;

	*out = DPKG_ABSENT;
	if (!dpkg_is_there(root))
		return 0;
	ret = run(root, "--truename", text, err);
	if (ret)
		return ret;
	if (strcmp(text, PACKAGED_DTRACE) == 0)
		*out = DPKG_NOT_DIVERTED;
	else
		*out = strcmp(text, DIVERTED_DTRACE) == 0 ? DPKG_DIVERTED_BY_US :
							    DPKG_DIVERTED_BY_OTHER;
	return 0;
}

int dpkg_add_diversion(const char *root, struct error *err)
{
	char unused[PATH_MAX];

	return run(root, "--add", unused, err);
}

int dpkg_remove_diversion(const char *root, struct error *err)
{
	char unused[PATH_MAX];

	return run(root, "--remove", unused, err);
}
