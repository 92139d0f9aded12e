// SPDX-License-Identifier: MIT
#include "libdtrace/adapter/symbol_watch.h"

#include "libdtrace/lock.h"

struct watch {
	FILE *file;
	struct module_symbols symbols;
	bool has_ended;
};

/*
 * Under the lock. It may be from any handle's read: only whole reads are kept, and they are used
 * only while no module has come or gone, so all give the same.
 */
static struct module_symbols latest;

static ssize_t read_and_note(void *cookie, char *buffer, size_t size)
{
	struct watch *watch = cookie;
	const ssize_t got = read(fileno(watch->file), buffer, size);

	if (got > 0)
		module_symbols_feed(&watch->symbols, buffer, got);
	watch->has_ended = got == 0;
	return got;
}

static int close_and_keep(void *cookie)
{
	auto_free struct watch *watch = cookie;

	if (watch->has_ended) {
		LOCK_SCOPE();
		const struct module_symbols older = latest;

		latest = watch->symbols;
		watch->symbols = older;
	}
	module_symbols_free(&watch->symbols);
	return fclose(watch->file);
}

FILE *symbol_watch(FILE *file)
{
	const cookie_io_functions_t calls = { .read = read_and_note, .close = close_and_keep };
	struct watch *watch = file ? calloc(1, sizeof(*watch)) : NULL;
	FILE *stream = watch ? fopencookie(watch, "r", calls) : NULL;

	if (!stream) {
		free(watch);
		return file;
	}
	watch->file = file;
	module_symbols_start(&watch->symbols);
	return stream;
}

void symbol_watch_get(struct module_symbols *out)
{
	LOCK_SCOPE();

	module_symbols_copy(out, &latest);
}
