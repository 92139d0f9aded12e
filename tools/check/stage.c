// SPDX-License-Identifier: MIT
#include "tools/check/stage.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>

#include "cache/base/file.h"

struct stage {
	struct browser *kernel;
	char *dir;
	size_t file_count;
	sigset_t old_mask;
};

/* A signal that would end us waits until the directory is gone. */
static int stage_open(struct stage *stage, struct error *err)
{
	const char *parent = secure_getenv("TMPDIR");
	sigset_t ending;

	sigemptyset(&ending);
	sigaddset(&ending, SIGHUP);
	sigaddset(&ending, SIGINT);
	sigaddset(&ending, SIGTERM);
	sigprocmask(SIG_BLOCK, &ending, &stage->old_mask);
	if (!parent || !*parent)
		parent = P_tmpdir;
	stage->dir = path_join(parent, "dtrace-cache.XXXXXX");
	if (!stage->dir || !mkdtemp(stage->dir)) {
		error_set_errno(err, "%s: cannot make a directory", parent);
		free(take_ptr(stage->dir));
		return -EIO;
	}
	return 0;
}

static void stage_close(struct stage *stage)
{
	cleanup(close_directory) DIR *dir =
		stage->dir ? directory_open(AT_FDCWD, stage->dir) : NULL;

	for (const struct dirent *file; dir && (file = directory_next(dir));)
		unlinkat(dirfd(dir), file->d_name, 0);
	if (stage->dir)
		rmdir(stage->dir);
	free(stage->dir);
	sigprocmask(SIG_SETMASK, &stage->old_mask, NULL);
}

static int add_file(struct stage *stage, const char *name, const struct blob *btf,
		    struct error *err)
{
	auto_free char *path = path_join(stage->dir, name);
	auto_close int fd = path ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;

	if (fd < 0 && errno == EEXIST)
		return 0;
	if (fd < 0 || file_write(fd, &(struct iovec){ btf->data, btf->size }, 1) ||
	    close(take_fd(fd)))
		return fail_errno(err, "%s: cannot write the BTF of %s", stage->dir, name);
	stage->file_count++;
	return 0;
}

/* If the kernel lacks the module, or its BTF, DTrace will say what that means for the script. */
static int add_module(struct stage *stage, const char *name, struct error *err)
{
	const struct unit *unit;
	int ret = browser_find_unit(stage->kernel, name, &unit, err);

	if (ret == -ENOENT || ret == -ERR_NO_BTF || (!ret && unit == &stage->kernel->vmlinux))
		return 0;
	return ret ?: add_file(stage, unit->name, &unit->btf.owned[0], err);
}

static int add_used_modules(struct stage *stage, const struct compilation *compilation,
			    struct error *err)
{
	int ret = 0;

	for_each(report, &compilation->reports) {
		if (!ret && report->kind == REPORT_MODULE)
			ret = add_module(stage, report->text, err);
	}
	return ret;
}

/* After an upgrade the same modules will be loaded, and DTrace will search them for types. */
static int add_loaded_modules(struct stage *stage, struct browser *running, struct error *err)
{
	int ret = browser_list(running, err);

	for_each(module, &running->modules)
		ret = ret ?: add_module(stage, module->name, err);
	return ret;
}

static bool may_lack_a_type(const struct compilation *compilation)
{
	static const char *const other_causes[] = { "D_TYPE_MEMBER", "D_ARGS_MULTI",
						    "D_MACRO_UNDEF", "D_MACRO_UNUSED" };

	for (size_t i = 0; i < ARRAY_SIZE(other_causes); i++) {
		if (strcmp(compilation->tag, other_causes[i]) == 0)
			return false;
	}
	return !compilation->succeeded;
}

int stage_compile(const char *dtrace, const struct script *script, struct browser *kernel,
		  struct browser *running, const struct compilation *here, struct compilation *out,
		  struct error *err)
{
	const struct vmlinux *vmlinux = &kernel->source.vmlinux;
	cleanup(stage_close) struct stage stage = { .kernel = kernel };
	size_t compiled_with = 0;
	int ret = stage_open(&stage, err);

	ret = ret ?: add_file(&stage, kernel->vmlinux.name, &vmlinux->btf, err);
	ret = ret ?: add_used_modules(&stage, here, err);
	while (!ret && stage.file_count > compiled_with) {
		compiled_with = stage.file_count;
		ret = compile(dtrace, script, vmlinux->release, stage.dir, out, err);
		if (ret || !may_lack_a_type(out))
			break;
		ret = add_used_modules(&stage, out, err);
		if (!ret && stage.file_count == compiled_with)
			ret = add_loaded_modules(&stage, running, err);
	}
	return ret;
}
