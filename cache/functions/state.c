// SPDX-License-Identifier: MIT
#include "cache/functions/state.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>

#include "cache/base/file.h"

#define BOOT_ID "/proc/sys/kernel/random/boot_id"
#define MODULES "/sys/module"
#define COUNT_FILE "dyn_ftrace_total_info"

/* The start of a file of the kernel's, which one read gives, and the file's inode. */
struct fact {
	char text[256];
	uint64_t inode;
};

static int read_fact(int dir, const char *name, struct fact *out)
{
	auto_close int fd = openat(dir, name, O_RDONLY | O_CLOEXEC);
	struct stat st;

	*out = (struct fact){ 0 };
	if (fd < 0 || fstat(fd, &st) || read(fd, out->text, sizeof(out->text) - 1) < 0)
		return negative_errno();
	out->inode = st.st_ino;
	return 0;
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(left, right);
}

static int add_module(int dir, const char *name, struct kernel_state *state, struct blob *facts,
		      struct error *err)
{
	char path[NAME_MAX + sizeof("/notes/.note.gnu.build-id")];
	struct loaded_module module = { 0 };
	struct fact life, build_id;
	int ret;

	snprintf(path, sizeof(path), "%s/initstate", name);
	ret = read_fact(dir, path, &life);
	/* A module that is built in has no state, and the directory also holds a plain file. */
	if (ret == -ENOENT || ret == -ENOTDIR)
		return 0;
	if (ret)
		return fail_errno(err, MODULES "/%s", path);
	if (strcmp(life.text, "live\n") != 0)
		return fail(err, EAGAIN, "the module %s is being loaded or unloaded", name);
	snprintf(path, sizeof(path), "%s/notes/.note.gnu.build-id", name);
	ret = read_fact(dir, path, &build_id);
	if (ret && ret != -ENOENT)
		return fail_errno(err, MODULES "/%s", path);

	snprintf(module.name, sizeof(module.name), "%s", name);
	if (vector_push(&state->modules, module) || blob_append(facts, name, strlen(name) + 1) ||
	    blob_append(facts, &life.inode, sizeof(life.inode)) ||
	    blob_append(facts, build_id.text, sizeof(build_id.text)))
		return fail_memory(err, MODULES);
	return 0;
}

/* sysfs lists the same names in the same order. If it did not, that would only be a miss. */
static int add_modules(struct kernel_state *state, struct blob *facts, struct error *err)
{
	cleanup(close_directory) DIR *dir = directory_open(AT_FDCWD, MODULES);
	const struct dirent *found;

	while (dir && (found = directory_next(dir))) {
		int ret = add_module(dirfd(dir), found->d_name, state, facts, err);

		if (ret)
			return ret;
	}
	if (!dir || errno)
		return fail_errno(err, MODULES);
	vector_sort(&state->modules, compare_names);
	return 0;
}

/*
 * The count also moves where sysfs shows nothing: before a module appears there, and when its
 * functions for starting up are freed.
 */
static int read_count(const char *list_path, uint64_t *count, struct error *err)
{
	char path[PATH_MAX];
	struct fact info;

	snprintf(path, sizeof(path), "%.*s" COUNT_FILE, (int)(basename(list_path) - list_path),
		 list_path);
	if (read_fact(AT_FDCWD, path, &info))
		return fail_errno(err, "%s", path);
	*count = strtoull(info.text, NULL, 10);
	return *count ? 0 : fail(err, ERR_MALFORMED, "%s: counts no functions", path);
}

int kernel_state_read(int fd, const char *path, struct kernel_state *out, struct error *err)
{
	auto_blob struct blob facts = { 0 };
	struct fact boot;
	struct stat st;
	int ret;

	if (fstat(fd, &st))
		return fail_errno(err, "%s", path);
	if (read_fact(AT_FDCWD, BOOT_ID, &boot))
		return fail_errno(err, BOOT_ID);
	if (!*boot.text)
		return fail(err, ERR_MALFORMED, BOOT_ID ": is empty");
	ret = read_count(path, &out->function_count, err) ?: add_modules(out, &facts, err);
	if (ret)
		return ret;

	/* Another file may have been mounted over the kernel's. */
	const uint64_t numbers[] = { st.st_dev, st.st_ino, st.st_mtim.tv_sec, st.st_mtim.tv_nsec,
				     out->function_count };

	if (blob_append(&facts, numbers, sizeof(numbers)))
		return fail_memory(err, path);
	out->boot = hash_bytes(boot.text, sizeof(boot.text));
	out->hash = hash_bytes(facts.data, facts.size);
	return 0;
}

void kernel_state_free(struct kernel_state *state)
{
	vector_free(&state->modules);
}

/* A line is "FUNCTION" or "FUNCTION [MODULE]". */
int kernel_state_check_list(const struct kernel_state *state, const struct blob *list,
			    struct error *err)
{
	const char *line = (const char *)list->data, *stop = line + list->size, *end;
	char module[NAME_MAX + 1];
	uint64_t count = 0;

	for (; line < stop && (end = memchr(line, '\n', stop - line)); line = end + 1, count++) {
		const char *bracket = memchr(line, '[', end - line);
		const size_t length = bracket ? strcspn(bracket + 1, "]\n") : 0;

		if (!bracket)
			continue;
		if (length < sizeof(module))
			*(char *)mempcpy(module, bracket + 1, length) = '\0';
		if (length >= sizeof(module) ||
		    !vector_search(&state->modules, module, compare_names))
			return fail(err, EAGAIN, "it names the module %.*s, which is not loaded",
				    (int)length, bracket + 1);
	}
	if (line != stop || count != state->function_count)
		return fail(err, EAGAIN, "it has %" PRIu64 " whole lines for %" PRIu64 " functions",
			    count, state->function_count);
	return 0;
}
