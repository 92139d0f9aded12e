// SPDX-License-Identifier: MIT
#include "libdtrace/adapter/function_list.h"

#include <string.h>

#include "cache/functions/functions.h"
#include "libdtrace/adapter/environment.h"
#include "libdtrace/dtrace-cache.h"

struct reading {
	struct blob text;
	size_t position;
};

bool function_list_is_at(const char *path)
{
	return strcmp(basename(path), FUNCTIONS_LIST_NAME) == 0;
}

static ssize_t read_text(void *cookie, char *buffer, size_t size)
{
	struct reading *reading = cookie;
	const size_t left = reading->text.size - reading->position;

	if (size > left)
		size = left;
	memcpy(buffer, reading->text.data + reading->position, size);
	reading->position += size;
	return (ssize_t)size;
}

static int seek_text(void *cookie, off64_t *offset, int whence)
{
	struct reading *reading = cookie;

	if (whence == SEEK_CUR)
		*offset += (off64_t)reading->position;
	/* The kernel's file has no end to count from either. */
	if (whence == SEEK_END || *offset < 0 || (size_t)*offset > reading->text.size) {
		errno = EINVAL;
		return -1;
	}
	reading->position = *offset;
	return 0;
}

static int free_text(void *cookie)
{
	struct reading *reading = cookie;

	if (reading)
		blob_free(&reading->text);
	free(reading);
	return 0;
}

static int get_text(const struct kernel_list *list, struct blob *out, struct error *err)
{
	cleanup(stores_free) struct stores stores = { 0 };
	const char *off_by = dtcache_turned_off_by();

	if (off_by)
		return fail(err, ENOENT, "%s turns the cache off", off_by);
	return stores_init(&stores, environment_cache_dir(), err) ?:
		       functions_get(list, &stores, &default_log, out, err);
}

FILE *function_list_read(const char *path, FILE *file)
{
	const cookie_io_functions_t calls = { .read = read_text,
					      .seek = seek_text,
					      .close = free_text };
	struct error err = { "out of memory" };
	struct reading *reading;
	FILE *stream = NULL;

	if (!file)
		return NULL;
	reading = calloc(1, sizeof(*reading));
	if (reading &&
	    get_text(&(struct kernel_list){ fileno(file), path }, &reading->text, &err) == 0)
		stream = fopencookie(reading, "r", calls);
	if (!stream) {
		log_debug(&default_log, "traceable functions: left to DTrace: %s", err.text);
		free_text(reading);
		return file;
	}
	fclose(file);
	return stream;
}
