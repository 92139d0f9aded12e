/* SPDX-License-Identifier: MIT */
/*
 * For each loaded module, a hash of the names of its functions, as /proc/kallsyms lists them.
 *
 * The kernel takes the names in its list from the module's symbol table, which the build-id does
 * not cover: a module keeps its build-id when it is stripped, and may keep it when a function is
 * renamed. So a piece is tied to this hash too.
 *
 * The kernel is slow to print its symbols, and DTrace reads them anyway. So they can be fed in as
 * they pass, and stay good until a module comes or goes.
 */
#pragma once

#include "cache/base/vector.h"
#include "cache/source/object.h"

#define KALLSYMS_PATH "/proc/kallsyms"

struct module_hash {
	char name[MODULE_NAME_SIZE];
	uint64_t hash;
};

struct module_symbols {
	uint64_t event_count; /* the kernel's count of uevents before the first line was read */
	bool has_lines, lost_data;
	struct blob rest; /* a line that is not whole yet */
	VECTOR(struct module_hash) modules;
};

/* Call the first on a zeroed struct before reading starts. Then pass every byte to the second. */
void module_symbols_start(struct module_symbols *symbols);
void module_symbols_feed(struct module_symbols *symbols, const void *bytes, size_t size);

/* Opens /proc/kallsyms, and does the above for all of it. */
int module_symbols_read(struct module_symbols *symbols, struct error *err);

/* Leaves the zeroed @out empty if @symbols are not whole, or if memory runs out. */
void module_symbols_copy(struct module_symbols *out, const struct module_symbols *symbols);
void module_symbols_free(struct module_symbols *symbols);

/* True if they are whole, and no module can have come or gone since they were read. */
bool module_symbols_are_current(const struct module_symbols *symbols);

uint64_t module_symbols_hash_of(const struct module_symbols *symbols, const char *module);

/* Adds a function's name to a hash, which starts as 0. */
uint64_t symbol_hash_add(uint64_t hash, const char *name, size_t length);

/* True for an assembler's local label, and for a mark of where code or data starts. */
bool symbol_is_label(const char *name);
