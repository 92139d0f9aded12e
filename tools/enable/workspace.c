// SPDX-License-Identifier: MIT
#include "tools/enable/workspace.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/prctl.h>

#include "cache/base/file.h"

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

static void close_as_undo(void *workspace)
{
	workspace_close(workspace);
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
	out->undo = (struct undo){ close_as_undo, .arg = out };
	if (ret)
		sigprocmask(SIG_SETMASK, &out->old_mask, NULL);
	else
		undo_add(&out->undo);
	return ret;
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
	undo_drop(&workspace->undo);
	for_each(child, &workspace->children)
		child_free(*child);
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
	auto_free char *path = xasprintf("%s/%s", dir, name);
	auto_close int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);

	if (fd < 0 || file_write(fd, &(struct iovec){ text->data, text->size }, 1) ||
	    close(take_fd(fd)))
		return fail_errno(err, "%s/%s: cannot write", dir, name);
	return 0;
}

int workspace_start(struct workspace *workspace, const struct command *command, struct child *out,
		    struct error *err)
{
	int ret;

	/* Once it runs, it must not be missing from the list. */
	xreserve(&workspace->children, 1);
	ret = child_start(out, command, err);
	if (!ret)
		xpush(&workspace->children, out);
	return ret;
}

void workspace_pause(struct workspace *workspace, unsigned int milliseconds)
{
	const struct timespec limit = { milliseconds / 1000, milliseconds % 1000 * 1000000L };
	const int signal = sigtimedwait(&workspace->awaited, NULL, &limit);

	if (signal <= 0 || signal == SIGCHLD)
		return;
	workspace_close(workspace);
	raise(signal);
	_exit(128 + signal);
}

struct child *workspace_wait(struct workspace *workspace)
{
	for (unsigned int milliseconds = 0;; milliseconds = 1000) {
		workspace_pause(workspace, milliseconds);
		for_each(each, &workspace->children) {
			struct child *child = *each;

			if (!child_is_due(child))
				continue;
			*each = workspace->children.items[--workspace->children.count];
			return child;
		}
	}
}
