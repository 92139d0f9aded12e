// SPDX-License-Identifier: MIT
#include "tools/check/stage.h"

#include <stdio.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "cache/upkeep/notebook.h"
#include "libdtrace/adapter/protocol.h"
#include "tools/check/examiner/protocol.h"
#include "tools/kernel/package/installed.h"

static int add_inventory(const char *dir, const struct inventory *inventory, struct error *err)
{
	int ret = workspace_append(dir, STAGED_SYMBOLS, &inventory->symbols, err);

	if (!ret)
		ret = workspace_append(dir, STAGED_FUNCTIONS, &inventory->functions, err);
	if (!ret)
		ret = workspace_append(dir, STAGED_EVENTS, &inventory->events.list, err);
	if (!ret)
		ret = workspace_append(dir, STAGED_FORMATS, &inventory->events.formats, err);
	return ret;
}

/* Other scripts are being compiled, and must not find half a file. */
static int add_btf(const struct stage *stage, struct part *part, struct error *err)
{
	const struct kernel *kernel = stage->kernel;
	const struct blob *btf = part == &kernel->vmlinux ? &kernel->browser.source.vmlinux.btf :
							    &part->btf.owned[0];
	char from[PATH_MAX], to[PATH_MAX];
	int ret;

	if (!stage->dir || part->is_staged || !kernel_btf_of(kernel, part)->types)
		return 0;
	snprintf(from, sizeof(from), "%s/new", stage->dir);
	snprintf(to, sizeof(to), "%s/btf/%s", stage->dir, part->name);
	ret = workspace_append(stage->dir, "new", btf, err);
	if (!ret && rename(from, to))
		ret = fail_errno(err, "%s", to);
	if (ret)
		unlink(from);
	part->is_staged = !ret;
	return ret;
}

/* By these DTrace gives the functions of a built-in driver to a module of that driver's name. */
static int add_ranges(const struct stage *stage, struct error *err)
{
	const struct installed installed = { .root = stage->kernel->browser.settings.root };
	auto_free char *path =
		installed_find_in_tree(&installed, stage->kernel->release, STAGED_RANGES);
	auto_blob struct blob text = { 0 };
	int ret;

	if (!path)
		return errno == ENOENT ? 0 : fail_errno(err, STAGED_RANGES);
	ret = file_load(path, LIMIT_FUNCTIONS_SIZE, &text, err);
	if (ret)
		return ret;
	return workspace_append(stage->dir, STAGED_RANGES, &text, err);
}

int stage_open(struct stage *out, struct kernel *kernel, const struct workspace *workspace,
	       const char *cache_dir, struct error *err)
{
	char btf[PATH_MAX];
	int ret;

	*out = (struct stage){ kernel, NULL, cache_dir };
	if (kernel->is_running)
		return 0;
	ret = workspace_add_directory(workspace, &out->dir, err);
	if (ret)
		return ret;
	snprintf(btf, sizeof(btf), "%s/btf", out->dir);
	ret = directory_make(btf, 0700, err);
	for_each(part, &kernel->common) {
		if (!ret)
			ret = add_btf(out, *part, err);
		if (!ret)
			ret = add_inventory(out->dir, &(*part)->inventory, err);
	}
	if (ret)
		return ret;
	return add_ranges(out, err);
}

void stage_close(struct stage *stage)
{
	if (stage->dir)
		workspace_remove_directory(stage->dir);
	free(take_ptr(stage->dir));
}

static int set_variables(const struct stage *stage, const char *appendix)
{
	const struct kernel *kernel = stage->kernel;
	const char *dir = stage->dir;
	char btf[PATH_MAX], store[PATH_MAX];
	const struct variable variables[] = {
		/*
		 * The tree of the running kernel's modules may hold a vmlinux.ctfa, which would
		 * win.
		 */
		{ "DTRACE_OPT_MODPATH", dir },
		{ "DTRACE_OPT_BTFPATH", dir ? btf : NULL },
		{ EXEC_DIR_VARIABLE, dir ? store : stage->cache_dir },
		{ NOTEBOOK_VARIABLE, NO_STORE },
		{ STAGE_VARIABLE, dir },
		{ APPENDIX_VARIABLE, appendix },
		{ STAGE_RELEASE_VARIABLE, kernel->release },
		{ STAGE_FENTRY_VARIABLE, kernel->vmlinux.inventory.has_fentry ? "1" : NULL },
		{ 0 },
	};

	snprintf(btf, sizeof(btf), "%s/btf", dir ?: "");
	snprintf(store, sizeof(store), "%s/store", dir ?: "");
	return runner_set_variables(variables);
}

int stage_set(const struct stage *stage, const part_list *parts, const char *dir, struct error *err)
{
	const size_t common = stage->kernel->common.count;

	for (size_t i = common; i < parts->count; i++) {
		int ret = add_btf(stage, parts->items[i], err);

		if (!ret)
			ret = add_inventory(dir, &parts->items[i]->inventory, err);
		if (ret)
			return ret;
	}
	if (set_variables(stage, parts->count > common ? dir : NULL))
		return fail_memory(err, dir);
	return 0;
}
