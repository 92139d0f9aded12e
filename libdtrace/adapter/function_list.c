// SPDX-License-Identifier: MIT
#include "libdtrace/adapter/function_list.h"

#include <string.h>

#include "cache/base/limits.h"
#include "cache/functions/functions.h"
#include "libdtrace/adapter/ahead.h"
#include "libdtrace/adapter/environment.h"
#include "libdtrace/adapter/symbol_watch.h"
#include "libdtrace/adapter/unpacker.h"

/* Each may hold a whole unpacked module, and more would only wait for the largest. */
#define MAX_THREADS 4

struct reading {
	struct blob text;
	size_t position;
};

bool function_list_is_at(const char *path)
{
	return strcmp(basename(path), KERNEL_LIST_NAME) == 0;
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

static int read_compressed(struct blob *bytes, const char *path, struct btf_object *out,
			   struct error *err)
{
	auto_blob struct blob unpacked = { 0 };
	int ret = unpacker_run(bytes, LIMIT_UNPACKED_IN_TRACE, path, &unpacked, err);

	if (ret)
		return ret;
	return object_from_elf(&unpacked, path, out, err);
}

static object_reader *get_reader(void)
{
	struct error err;

	if (unpacker_load(&err) == 0)
		return read_compressed;
	log_debug(&default_log, "traceable functions: no module can be unpacked: %s", err.text);
	return NULL;
}

static int get_text(const struct kernel_list *list, struct blob *out, struct error *err)
{
	cleanup(module_symbols_free) struct module_symbols symbols = { 0 };
	cleanup(context_free) struct context context = { 0 };
	const struct functions_request request = { &context, *list, &symbols, get_reader };
	const unsigned int cores = ahead_count_cores();
	int ret = context_init(&context, environment_cache_dir(), &silent_log, err);

	if (ret)
		return ret;
	context.log = default_log;
	context.threads = cores < MAX_THREADS ? cores : MAX_THREADS;
	symbol_watch_get(&symbols);
	return functions_get(&request, out, err);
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
