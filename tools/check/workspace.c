// SPDX-License-Identifier: MIT
#include "tools/check/workspace.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "cache/base/file.h"
#include "tools/launch/child.h"

#define OPEN_DIRECTORIES 16

static int make_directory(const char *parent, const char *pattern, char **out, struct error *err)
{
	auto_free char *absolute = path_absolute(parent);
	auto_free char *dir = absolute ? path_join(absolute, pattern) : NULL;

	if (!dir || !mkdtemp(dir))
		return fail_errno(err, "%s: cannot make a directory", parent);
	*out = take_ptr(dir);
	return 0;
}

int workspace_open(struct workspace *out, struct error *err)
{
	static const int ending[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE };
	const char *parent = secure_getenv("TMPDIR");
	struct sigaction action;
	int ret;

	sigemptyset(&out->awaited);
	sigaddset(&out->awaited, SIGCHLD);
	for (size_t i = 0; i < ARRAY_SIZE(ending); i++) {
		if (sigaction(ending[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(&out->awaited, ending[i]);
	}
	/* What a child leaves running then becomes ours, and can be waited for. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	sigprocmask(SIG_BLOCK, &out->awaited, &out->old_mask);
	ret = make_directory(parent && *parent ? parent : P_tmpdir, "dtrace-cache.XXXXXX",
			     &out->dir, err);
	if (ret)
		sigprocmask(SIG_SETMASK, &out->old_mask, NULL);
	return ret;
}

/* Returns the status of the group's leader. */
static int end_group(pid_t leader)
{
	int status = 0;

	kill(-leader, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(leader, &status, 0));
	while (TEMP_FAILURE_RETRY(waitpid(-leader, NULL, 0)) > 0)
		continue;
	return status;
}

static int remove_one(const char *path, const struct stat *st, int kind, struct FTW *place)
{
	remove(path);
	return 0;
}

void workspace_remove_directory(const char *dir)
{
	nftw(dir, remove_one, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
}

void workspace_close(struct workspace *workspace)
{
	if (!workspace->dir)
		return;
	for_each(child, &workspace->children)
		end_group(child->pid);
	vector_free(&workspace->children);
	workspace_remove_directory(workspace->dir);
	free(take_ptr(workspace->dir));
	sigprocmask(SIG_SETMASK, &workspace->old_mask, NULL);
}

int workspace_add_directory(const struct workspace *workspace, char **out, struct error *err)
{
	return make_directory(workspace->dir, "XXXXXX", out, err);
}

int workspace_append(const char *dir, const char *name, const struct blob *text, struct error *err)
{
	auto_free char *path = path_join(dir, name);
	auto_close int fd = path ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600) : -1;

	if (fd < 0 || file_write(fd, &(struct iovec){ text->data, text->size }, 1) ||
	    close(take_fd(fd)))
		return fail_errno(err, "%s/%s: cannot write", dir, name);
	return 0;
}

static time_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec;
}

int workspace_start(struct workspace *workspace, const char *program, char *const *argv, int output,
		    pid_t *pid, struct error *err)
{
	int ret;

	if (vector_reserve(&workspace->children, 1))
		return fail_memory(err, program);
	ret = child_start(program, argv, output, CHILD_IN_NEW_SESSION, pid, err);
	if (!ret)
		workspace->children.items[workspace->children.count++] =
			(struct running_child){ *pid, now() + WORKSPACE_SECONDS };
	return ret;
}

/* It is left unreaped, so that the number of its group cannot be given to another. */
static bool has_ended(pid_t pid)
{
	siginfo_t info = { 0 };

	return waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) || info.si_pid;
}

static void await_signal(struct workspace *workspace, time_t seconds)
{
	const int signal =
		sigtimedwait(&workspace->awaited, NULL, &(struct timespec){ seconds, 0 });

	if (signal <= 0 || signal == SIGCHLD)
		return;
	workspace_close(workspace);
	raise(signal);
	_exit(128 + signal);
}

struct ended_child workspace_wait(struct workspace *workspace)
{
	for (time_t seconds = 0;; seconds = 1) {
		await_signal(workspace, seconds);
		for_each(child, &workspace->children) {
			const bool is_running = !has_ended(child->pid);
			const pid_t pid = child->pid;

			if (is_running && now() < child->deadline)
				continue;
			*child = workspace->children.items[--workspace->children.count];
			return (struct ended_child){ pid, end_group(pid), is_running };
		}
	}
}
