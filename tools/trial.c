// SPDX-License-Identifier: MIT
#include "tools/trial.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>

#include "cache/base/cleanup.h"
#include "libdtrace/adapter/environment.h"
#include "tools/launch.h"

#define SILENCE_LIMIT_MS 60000
#define ASIDE_MESSAGE "standing aside: "

static int start(const char *dtrace, int output, pid_t *pid)
{
	char *const argv[] = { "dtrace", "-e", "-n", "BEGIN { trace(sizeof(struct task_struct)); }",
			       NULL };
	posix_spawn_file_actions_t actions;
	int code = posix_spawn_file_actions_init(&actions);

	code = code ?:
		       posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) ?:
		       posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) ?:
		       posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO) ?:
		       posix_spawn(pid, dtrace, &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	return code;
}

/* Keeps the end of what DTrace prints, until that shows the answer. */
static bool listen_for_answer(int fd, char *text, size_t size)
{
	struct pollfd waiting = { .fd = fd, .events = POLLIN };
	size_t used = 0;
	ssize_t got;

	while (poll(&waiting, 1, SILENCE_LIMIT_MS) > 0 &&
	       (got = read(fd, text + used, size - 1 - used)) > 0) {
		used += got;
		text[used] = '\0';
		if (strstr(text, TAKEN_MESSAGE))
			return true;
		if (used > size / 2) {
			memmove(text, text + used - size / 4, size / 4 + 1);
			used = size / 4;
		}
	}
	return false;
}

static void explain(char *text, struct error *why_not)
{
	const char *aside = strstr(text, ASIDE_MESSAGE), *last;
	size_t length = strlen(text);

	while (length && text[length - 1] == '\n')
		text[--length] = '\0';
	last = strrchr(text, '\n') ? strrchr(text, '\n') + 1 : text;
	if (aside)
		error_set(why_not, "%.*s", (int)strcspn(aside + strlen(ASIDE_MESSAGE), "\n"),
			  aside + strlen(ASIDE_MESSAGE));
	else
		error_set(why_not, "it did not ask for kernel types%s%s",
			  *last ? "; it said: " : "", last);
}

void trial_run(struct trial *out)
{
	char text[16 * 1024] = "";
	int ends[2], code;
	pid_t pid;

	*out = (struct trial){ .why_not = { "no dtrace is on PATH or in /usr/sbin" } };
	out->dtrace = launch_find_dtrace(&out->linked);
	/* No directory can be made there, so a conversion stays in memory. */
	if (!out->dtrace || launch_prepare("/dev/null/nowhere", &out->why_not))
		return;
	if (setenv("DTRACE_CACHE_DEBUG", "1", 1) || pipe2(ends, O_CLOEXEC)) {
		error_set_errno(&out->why_not, "cannot run it");
		return;
	}

	code = start(out->dtrace, ends[1], &pid);
	close(ends[1]);
	if (code) {
		error_set(&out->why_not, "cannot run it: %s", strerror(code));
	} else {
		out->takes_cache = listen_for_answer(ends[0], text, sizeof(text));
		explain(text, &out->why_not);
		kill(pid, SIGKILL);
		waitpid(pid, NULL, 0);
	}
	close(ends[0]);
}
