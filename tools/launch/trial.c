// SPDX-License-Identifier: MIT
#include "tools/launch/trial.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "cache/base/cleanup.h"
#include "libdtrace/adapter/protocol.h"
#include "tools/launch/launch.h"
#include "tools/launch/programs.h"

#define SILENCE_LIMIT_MS 60000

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

/* Returns true if the adapter has said what became of the handle. */
static bool listen_for_answer(int fd, struct trial *out)
{
	struct pollfd waiting = { .fd = fd, .events = POLLIN };
	struct report report;

	while (poll(&waiting, 1, SILENCE_LIMIT_MS) > 0 &&
	       read(fd, &report, sizeof(report)) == sizeof(report)) {
		if (report.kind == REPORT_PRESENT) {
			out->result = TRIAL_UNCHECKED;
			continue;
		}
		out->result = report.kind == REPORT_TAKEN ? TRIAL_TAKEN : TRIAL_DECLINED;
		error_set(&out->why_not, "%.*s", (int)sizeof(report.reason), report.reason);
		return true;
	}
	return false;
}

static void quote_last_line(int output, struct error *why_not)
{
	char text[512] = "";
	const off_t size = lseek(output, 0, SEEK_END), room = sizeof(text) - 1;
	ssize_t length = pread(output, text, room, size > room ? size - room : 0);
	const char *last;

	while (length > 0 && text[length - 1] == '\n')
		text[--length] = '\0';
	last = strrchr(text, '\n') ? strrchr(text, '\n') + 1 : text;
	error_set(why_not, "it did not ask for kernel types%s%s", *last ? "; it said: " : "", last);
}

static void run(struct trial *out)
{
	auto_close int output = memfd_create("dtrace's output", MFD_CLOEXEC);
	char number[16];
	int ends[2], code;
	pid_t pid = 0;

	if (output < 0 || socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends)) {
		error_set_errno(&out->why_not, "cannot run it");
		out->result = TRIAL_UNCHECKED;
		return;
	}
	snprintf(number, sizeof(number), "%d", ends[1]);
	code = setenv(REPORT_VARIABLE, number, 1) ? errno : start(out->dtrace, output, &pid);
	close(ends[1]);
	if (code) {
		error_set(&out->why_not, "cannot run it: %s", strerror(code));
		out->result = TRIAL_UNCHECKED;
	} else {
		if (!listen_for_answer(ends[0], out))
			quote_last_line(output, &out->why_not);
		kill(pid, SIGKILL);
		waitpid(pid, NULL, 0);
	}
	close(ends[0]);
}

void trial_run(struct trial *out, const char *off_by)
{
	*out = (struct trial){ .dtrace = programs_find_dtrace() };
	if (!out->dtrace)
		error_set(&out->why_not, "no dtrace is on PATH or in /usr/sbin");
	else if (off_by)
		error_set(&out->why_not, "%s turns the cache off", off_by);
	/* No directory can be made there, so a conversion stays in memory. */
	else if (launch_prepare("/dev/null/nowhere", &out->why_not) == 0)
		run(out);
}
