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

bool function_list_is_at(const char *path)
{
	return strcmp(basename(path), KERNEL_LIST_NAME) == 0;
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
	const struct functions_request request = { &context, *list, &symbols, get_reader,
						   .is_counted = true };
	const unsigned int cores = ahead_count_cores();
	int ret = context_init(&context, environment_cache_dir(), &silent_log, err);

	if (ret)
		return ret;
	context.log = default_log;
	context.threads = cores < MAX_THREADS ? cores : MAX_THREADS;
	symbol_watch_get(&symbols);
	return functions_get(&request, out, err);
}

/*
 * libdtrace closes the stream without telling us, so the buffer must be one that fmemopen() has
 * allocated and fclose() frees. It has a spare byte for the NUL that follows what is written, which
 * is never read back.
 */
static FILE *open_copy(const struct blob *text)
{
	FILE *stream = fmemopen(NULL, text->size + 1, "w+");

	if (!stream)
		return NULL;
	if (fwrite(text->data, 1, text->size, stream) != text->size || fseek(stream, 0, SEEK_SET)) {
		fclose(stream);
		return NULL;
	}
	return stream;
}

FILE *function_list_read(const char *path, FILE *file)
{
	auto_blob struct blob text = { 0 };
	struct error err = { "out of memory" };
	FILE *stream = NULL;

	if (!file)
		return NULL;
	if (get_text(&(struct kernel_list){ fileno(file), path }, &text, &err) == 0)
		stream = open_copy(&text);
	if (!stream) {
		log_debug(&default_log, "traceable functions: left to DTrace: %s", err.text);
		return file;
	}
	fclose(file);
	return stream;
}
