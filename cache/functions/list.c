// SPDX-License-Identifier: MIT
#include "cache/functions/list.h"

#include <stdio.h>
#include <string.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"

#define COUNT_NAME "dyn_ftrace_total_info"
#define CHUNK_SIZE 4096

int kernel_list_open(struct kernel_list *out, struct error *err)
{
	static const char *const paths[] = { "/sys/kernel/tracing/" KERNEL_LIST_NAME,
					     "/sys/kernel/debug/tracing/" KERNEL_LIST_NAME };

	out->fd = -ENOENT;
	for (size_t i = 0; i < ARRAY_SIZE(paths) && out->fd == -ENOENT; i++) {
		out->path = paths[i];
		out->fd = file_open(out->path, err);
	}
	return out->fd < 0 ? out->fd : 0;
}

void kernel_list_sibling(const struct kernel_list *list, const char *name, char path[PATH_MAX])
{
	snprintf(path, PATH_MAX, "%.*s%s", (int)(basename(list->path) - list->path), list->path,
		 name);
}

int kernel_list_count(const struct kernel_list *list, uint64_t *out, struct error *err)
{
	struct stat of_list, of_count;
	char path[PATH_MAX];

	kernel_list_sibling(list, COUNT_NAME, path);
	if (stat(path, &of_count) || fstat(list->fd, &of_list))
		return fail_errno(err, "%s", path);
	if (of_list.st_dev != of_count.st_dev)
		return fail(err, ERR_MISMATCH, "%s: is not the kernel's own file", list->path);
	return file_load_number(path, out, err);
}

/* Returns how many bytes it has added to @text, or a failure. */
static int read_chunk(const struct kernel_list *list, struct blob *text, struct error *err)
{
	ssize_t got;

	if (text->size > LIMIT_FUNCTIONS_SIZE)
		return fail(err, ERR_LIMIT, "%s: larger than the limit of %u MiB", list->path,
			    LIMIT_FUNCTIONS_SIZE / MIB);
	if (blob_reserve(text, CHUNK_SIZE))
		return fail_memory(err, list->path);
	got = TEMP_FAILURE_RETRY(
		pread(list->fd, text->data + text->size, CHUNK_SIZE, (off_t)text->size));
	if (got < 0)
		return fail_errno(err, "%s: cannot read", list->path);
	text->size += got;
	return (int)got;
}

int kernel_list_read_vmlinux(const struct kernel_list *list, struct blob *text, struct error *err)
{
	int got;

	do {
		got = read_chunk(list, text, err);
	} while (got > 0 && !memchr(text->data + text->size - got, '[', got));
	return got < 0 ? got : 0;
}

int kernel_list_read_rest(const struct kernel_list *list, struct blob *text, struct error *err)
{
	int got;

	do {
		got = read_chunk(list, text, err);
	} while (got > 0);
	return got;
}

size_t kernel_list_vmlinux_size(const struct blob *text)
{
	const uint8_t *bracket = memchr(text->data, '[', text->size);
	const uint8_t *newline =
		memrchr(text->data, '\n', bracket ? (size_t)(bracket - text->data) : text->size);

	return newline ? newline + 1 - text->data : 0;
}
