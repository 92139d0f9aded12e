// SPDX-License-Identifier: MIT
#include "tools/launch/child.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"

int child_start(const char *program, char *const *argv, int output, enum child_session session,
		pid_t *pid, struct error *err)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t none;
	int code;

	/* An ignored SIGCHLD would have the exit status thrown away. */
	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(
		&attributes, POSIX_SPAWN_SETSIGMASK |
				     (session == CHILD_IN_NEW_SESSION ? POSIX_SPAWN_SETSID : 0));
	posix_spawn_file_actions_init(&actions);
	code = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	for (int fd = STDOUT_FILENO; !code && fd <= STDERR_FILENO; fd++)
		code = posix_spawn_file_actions_adddup2(&actions, output, fd);
	if (!code)
		code = posix_spawnp(pid, program, &actions, &attributes, argv, environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return code ? fail(err, code, "cannot run %s: %s", program, strerror(code)) : 0;
}

int child_run(char *const *argv, struct blob *printed, struct error *err)
{
	auto_close int output = memfd_create(argv[0], MFD_CLOEXEC);
	int status = -1, ret;
	pid_t pid = 0;

	if (output < 0)
		return fail_errno(err, "cannot run %s", argv[0]);
	ret = child_start(argv[0], argv, output, CHILD_IN_OUR_SESSION, &pid, err);
	if (ret)
		return ret;
	TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
	ret = file_read(output, argv[0], LIMIT_UNPACKED_SIZE, printed, err);
	if (ret)
		return ret;
	if (blob_append(printed, "", 1))
		return fail_memory(err, argv[0]);
	if (WIFSIGNALED(status))
		return fail(err, EIO, "%s: %s", argv[0], strsignal(WTERMSIG(status)));
	if (status)
		return fail(err, EIO, "%s failed: %.*s", argv[0],
			    (int)strcspn((char *)printed->data, "\n"), printed->data);
	return 0;
}
