// SPDX-License-Identifier: MIT
#include "tools/launch/position.h"

#include <argz.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "tools/kernel/root.h"

/* Lists the directories that a file names before @goal. Returns 1 if it names that, else 0. */
static int read_until(const char *root, const char *path, const char *goal, struct position *out)
{
	auto_free char *file = root_resolve(root, path);
	auto_blob struct blob text = { 0 };
	struct error unused;

	out->overtaken_size = 0;
	/* ldconfig passes over a file that it cannot read. */
	if (!file || file_load(file, MIB, &text, &unused))
		return 0;
	if (blob_append(&text, "", 1))
		return -ENOMEM;
	for (char *rest = (char *)text.data, *line; (line = strsep(&rest, "\n"));) {
		size_t length = strcspn(line += strspn(line, " \t"), "#=");
		auto_free char *dir = NULL;

		while (length && strchr(" \t\r", line[length - 1]))
			length--;
		line[length] = '\0';
		if (*line != '/')
			continue;
		dir = root_resolve(root, line);
		if (dir && strcmp(dir, goal) == 0)
			return 1;
		if (argz_add(&out->overtaken, &out->overtaken_size, line))
			return -ENOMEM;
	}
	return 0;
}

static int is_conf(const struct dirent *file)
{
	return fnmatch("*.conf", file->d_name, FNM_PERIOD) == 0;
}

int position_find(const char *root, const char *system_dir, struct position *out, struct error *err)
{
	auto_free char *dir = root_resolve(root, CONF_DIR), *goal = root_resolve(root, system_dir);
	auto_free struct dirent **files = NULL;
	const int count = dir && goal ? scandir(dir, &files, is_conf, alphasort) : -1;
	char path[PATH_MAX];
	int found = 0;

	if (count < 0)
		return fail_errno(err, CONF_DIR " below %s", root);
	for (int i = 0; i < count; i++) {
		const char *name = files[i]->d_name;

		snprintf(path, sizeof(path), CONF_DIR "/%s", name);
		if (!found && fnmatch("*" CONF_SUFFIX, name, 0) != 0) {
			found = read_until(root, path, goal, out);
			snprintf(out->name, sizeof(out->name), "%.*s-" CONF_SUFFIX,
				 (int)(strlen(name) - strlen(".conf")), name);
		}
		free(files[i]);
	}
	if (!found) {
		snprintf(out->name, sizeof(out->name), CONF_SUFFIX);
		found = read_until(root, "/etc/ld.so.conf", goal, out);
	}
	return found < 0 ? fail_memory(err, CONF_DIR) : 0;
}
