// SPDX-License-Identifier: MIT
#include "tools/enable/child.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "cache/base/text.h"
#include "tools/cli/contains.h"
#include "tools/cli/name_list.h"

#define PAUSE_MICROSECONDS 1000

int64_t child_clock(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static bool is_changed(const char *assignment, const struct variable *variables)
{
	for (const struct variable *each = variables; each && each->name; each++) {
		if (starts_with(assignment, each->name) && assignment[strlen(each->name)] == '=')
			return true;
	}
	return false;
}

/* Its last item is NULL. */
static void make_environment(const struct variable *variables, name_list *out)
{
	for (char **ours = environ; *ours; ours++) {
		if (!is_changed(*ours, variables))
			name_list_add(out, *ours);
	}
	for (const struct variable *each = variables; each && each->name; each++) {
		if (each->value)
			xpush(out, xasprintf("%s=%s", each->name, each->value));
	}
	xpush(out, NULL);
}

/* Returns 0 or a positive errno, as posix_spawn() does. */
static int spawn(const struct command *command, int output, pid_t *pid)
{
	cleanup(name_list_free) name_list environment = { 0 };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	short flags = POSIX_SPAWN_SETSIGMASK;
	sigset_t none;
	int code;

	make_environment(command->variables, &environment);
	if (command->in_new_session)
		flags |= POSIX_SPAWN_SETSID;
	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, flags);
	posix_spawn_file_actions_init(&actions);
	code = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	for (int fd = STDOUT_FILENO; !code && fd <= STDERR_FILENO; fd++)
		code = posix_spawn_file_actions_adddup2(&actions, output, fd);
	if (!code)
		code = posix_spawnp(pid, command->program, &actions, &attributes, command->argv,
				    environment.items);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return code;
}

int child_start(struct child *out, const struct command *command, struct error *err)
{
	auto_close int output = memfd_create("output", MFD_CLOEXEC);
	pid_t pid = 0;
	int code;

	/* Without O_APPEND, processes that share a file in memory may write over each other. */
	if (output < 0 || fcntl(output, F_SETFL, O_APPEND))
		return fail_errno(err, "cannot run %s", command->program);
	signal(SIGCHLD, SIG_DFL);
	code = spawn(command, output, &pid);
	if (code)
		return fail(err, code, "cannot run %s: %s", command->program, strerror(code));
	out->program = command->program;
	out->pid = pid;
	out->output = take_fd(output);
	out->leads_group = command->in_new_session;
	out->deadline = INT64_MAX;
	if (command->seconds)
		child_shorten_limit(out, command->seconds * 1000);
	return 0;
}

/* It is not reaped, so that no other process can get the id of its group before we kill that. */
static bool has_ended(const struct child *child)
{
	siginfo_t info = { 0 };

	return waitid(P_PID, child->pid, &info, WEXITED | WNOHANG | WNOWAIT) || info.si_pid;
}

bool child_is_due(const struct child *child)
{
	return has_ended(child) || child_clock() >= child->deadline;
}

void child_shorten_limit(struct child *child, unsigned int milliseconds)
{
	const int64_t deadline = child_clock() + milliseconds;

	if (deadline < child->deadline)
		child->deadline = deadline;
}

bool child_has_printed(const struct child *child, const char *words)
{
	auto_blob struct blob text = { 0 };

	return file_read(child->output, "its output", MIB, &text, IGNORED) == 0 &&
	       contains_text(&text, words);
}

static void kill_and_reap(struct child *child)
{
	child->timed_out = !has_ended(child);
	if (child->leads_group)
		kill(-child->pid, SIGKILL);
	else if (child->timed_out)
		kill(child->pid, SIGKILL);
	child->status = -1;
	TEMP_FAILURE_RETRY(waitpid(child->pid, &child->status, 0));
	while (child->leads_group && TEMP_FAILURE_RETRY(waitpid(-child->pid, NULL, 0)) > 0)
		continue;
	child->pid = 0;
}

int child_finish(struct child *child, struct error *err)
{
	auto_close int output = take_fd(child->output);
	int ret;

	kill_and_reap(child);
	ret = file_read(output, child->program, LIMIT_UNPACKED_SIZE, &child->printed, err);
	xprintf(&child->printed, "%s", "");
	return ret;
}

void child_free(struct child *child)
{
	if (child->pid) {
		kill_and_reap(child);
		close(child->output);
	}
	blob_free(&child->printed);
	*child = (struct child){ 0 };
}

int child_run(const struct command *command, struct blob *printed, struct error *err)
{
	cleanup(child_free) struct child child = { 0 };
	const char *name = command->program;
	int ret = child_start(&child, command, err);

	if (ret)
		return ret;
	while (!child_is_due(&child))
		usleep(PAUSE_MICROSECONDS);
	ret = child_finish(&child, err);
	if (ret)
		return ret;
	*printed = blob_take(&child.printed);
	if (child.timed_out)
		return fail(err, ETIMEDOUT, "%s did not end in %u seconds", name, command->seconds);
	if (WIFSIGNALED(child.status))
		return fail(err, EIO, "%s: %s", name, strsignal(WTERMSIG(child.status)));
	if (child.status)
		return fail(err, EIO, "%s failed: %.*s", name,
			    (int)strcspn((char *)printed->data, "\n"), printed->data);
	return 0;
}

int child_call(const char *(*function)(const char *name), const char *name, char *answer,
	       size_t size, struct error *err)
{
	int ends[2];
	ssize_t got;
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		return fail_errno(err, "%s: cannot try it", name);
	pid = fork();
	if (pid == 0) {
		const char *result;

		/* A crash must leave neither a core nor a message. */
		prctl(PR_SET_DUMPABLE, 0);
		if (ends[1] != STDERR_FILENO)
			close(STDERR_FILENO);
		result = function(name);
		_exit(write(ends[1], result, strlen(result) + 1) < 0);
	}
	close(ends[1]);
	got = TEMP_FAILURE_RETRY(read(ends[0], answer, size - 1));
	if (got > 0)
		answer[got] = '\0';
	close(ends[0]);
	if (pid < 0)
		return fail(err, EAGAIN, "%s: cannot start a process to try it", name);
	TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
	return 0;
}
