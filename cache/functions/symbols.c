// SPDX-License-Identifier: MIT
#include "cache/functions/symbols.h"

#include "cache/base/file.h"
#include "cache/base/limits.h"

#define EVENT_COUNT_PATH "/sys/kernel/uevent_seqnum"

bool symbol_is_label(const char *name)
{
	return name[0] == '$' || (name[0] == '.' && name[1] == 'L');
}

uint64_t symbol_hash_add(uint64_t hash, const char *name, size_t length)
{
	if (symbol_is_label(name))
		return hash;
	return hash_mix(hash, name, length < LIMIT_SYMBOL_LENGTH ? length : LIMIT_SYMBOL_LENGTH);
}

/* The kernel sends an event for each module that comes or goes. Returns 0 if it cannot be told. */
static uint64_t read_event_count(void)
{
	struct error unused;
	uint64_t count;

	return file_load_number(EVENT_COUNT_PATH, &count, &unused) ? 0 : count;
}

void module_symbols_start(struct module_symbols *symbols)
{
	symbols->event_count = read_event_count();
}

/* The line is "ADDRESS TYPE NAME\t[MODULE]\n". Its tab is at @tab. */
static void add_line(struct module_symbols *symbols, const char *line, const char *tab,
		     const char *end)
{
	const char *space = memrchr(line, ' ', tab - line), *bracket = memchr(tab, ']', end - tab);
	struct module_hash module = { 0 }, *last;

	if (!space || space == line || !strchr("tTwW", space[-1]) || !bracket || tab[1] != '[' ||
	    bracket - (tab + 2) >= MODULE_NAME_SIZE)
		return;
	memcpy(module.name, tab + 2, bracket - (tab + 2));
	if (!symbols->modules.count ||
	    strcmp(vector_last(&symbols->modules)->name, module.name) != 0) {
		if (vector_push(&symbols->modules, module)) {
			symbols->lost_data = true;
			return;
		}
	}
	last = vector_last(&symbols->modules);
	last->hash = symbol_hash_add(last->hash, space + 1, tab - (space + 1));
}

void module_symbols_feed(struct module_symbols *symbols, const void *bytes, size_t size)
{
	struct blob *rest = &symbols->rest;
	const char *text, *stop, *tab;

	if (symbols->lost_data || blob_append(rest, bytes, size)) {
		symbols->lost_data = true;
		return;
	}
	text = (const char *)rest->data;
	stop = memrchr(text, '\n', rest->size);
	if (!stop)
		return;
	stop++;
	symbols->has_lines = true;
	/* Only the lines of modules have a tab. */
	while ((tab = memchr(text, '\t', stop - text))) {
		const char *before = memrchr(text, '\n', tab - text);
		const char *end = memchr(tab, '\n', stop - tab);

		add_line(symbols, before ? before + 1 : text, tab, end);
		text = end + 1;
	}
	rest->size -= stop - (const char *)rest->data;
	memmove(rest->data, stop, rest->size);
}

static bool are_complete(const struct module_symbols *symbols)
{
	return symbols->has_lines && !symbols->lost_data && !symbols->rest.size;
}

int module_symbols_read(struct module_symbols *symbols, struct error *err)
{
	auto_close int fd = file_open(KALLSYMS_PATH, err);
	char chunk[8192];
	ssize_t size;

	if (fd < 0)
		return fd;
	module_symbols_start(symbols);
	while ((size = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof(chunk)))) > 0)
		module_symbols_feed(symbols, chunk, size);
	if (size < 0)
		return fail_errno(err, KALLSYMS_PATH ": cannot read");
	if (symbols->lost_data)
		return fail_memory(err, KALLSYMS_PATH);
	if (!are_complete(symbols))
		return fail(err, ERR_MALFORMED, KALLSYMS_PATH ": is empty or cut short");
	return 0;
}

void module_symbols_copy(struct module_symbols *out, const struct module_symbols *symbols)
{
	if (!are_complete(symbols) || vector_reserve(&out->modules, symbols->modules.count))
		return;
	for_each(module, &symbols->modules)
		out->modules.items[out->modules.count++] = *module;
	out->event_count = symbols->event_count;
	out->has_lines = true;
}

void module_symbols_free(struct module_symbols *symbols)
{
	blob_free(&symbols->rest);
	vector_free(&symbols->modules);
	*symbols = (struct module_symbols){ 0 };
}

bool module_symbols_are_current(const struct module_symbols *symbols)
{
	return are_complete(symbols) && symbols->event_count &&
	       symbols->event_count == read_event_count();
}

/* A module may have a second run of lines: the freed functions that a tracer has remembered. */
uint64_t module_symbols_hash_of(const struct module_symbols *symbols, const char *module)
{
	for_each(known, &symbols->modules) {
		if (strcmp(known->name, module) == 0)
			return known->hash;
	}
	return 0;
}
