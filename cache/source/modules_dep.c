// SPDX-License-Identifier: MIT
#include "cache/source/modules_dep.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"

int modules_dep_open(struct modules_dep *out, const char *tree, const char *name, struct error *err)
{
	auto_free char *path = path_join(tree, name);
	int ret;

	if (!path)
		return fail_memory(err, tree);
	out->tree = tree;
	ret = file_load(path, 64 * MIB, &out->text, err);
	if (ret)
		return ret;
	if (blob_append(&out->text, "", 1))
		return fail_memory(err, path);
	for (char *rest = (char *)out->text.data; rest;) {
		char *line = strsep(&rest, "\n");

		line[strcspn(line, ":\r")] = '\0';
		if (*line &&
		    vector_push(&out->files, (struct modules_dep_file){ line, basename(line) }))
			return fail_memory(err, path);
	}
	return 0;
}

void modules_dep_close(struct modules_dep *dep)
{
	blob_free(&dep->text);
	vector_free(&dep->files);
}

static bool is_file_of(const char *file, const char *module)
{
	for (; *module && (*file == *module || (*file == '-' && *module == '_')); module++)
		file++;
	return !*module && fnmatch(".ko?(.*)", file, FNM_EXTMATCH) == 0;
}

bool modules_dep_find(const struct modules_dep *dep, const char *module, char path[PATH_MAX])
{
	for_each(file, &dep->files) {
		if (!is_file_of(file->name, module))
			continue;
		if (file->path[0] == '/')
			snprintf(path, PATH_MAX, "%s", file->path);
		else
			snprintf(path, PATH_MAX, "%s/%s", dep->tree, file->path);
		return true;
	}
	return false;
}

char *modules_running_tree(char out[PATH_MAX])
{
	struct utsname system = { 0 };

	uname(&system);
	snprintf(out, PATH_MAX, "/lib/modules/%s", system.release);
	return out;
}

bool modules_find_own_ctf(const char *tree, char archive[PATH_MAX])
{
	snprintf(archive, PATH_MAX, "%s/kernel/vmlinux.ctfa", tree);
	return access(archive, F_OK) == 0;
}
