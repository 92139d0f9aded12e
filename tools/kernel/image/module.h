// SPDX-License-Identifier: MIT
/* A module's file, laid out as if it were loaded. Its addresses are made up. */
#pragma once

#include <gelf.h>

#include "tools/kernel/image/memory.h"

struct module_section {
	GElf_Shdr header; /* its sh_addr is 0 unless the kernel keeps the section in memory */
	const char *name;
};

struct module_image {
	Elf *elf;
	VECTOR(struct module_section) sections;
	size_t symbol_table; /* its index */
	Elf_Data *symbols;

	/* After module_image_load_data(): */
	struct memory memory; /* which owns its regions' data */
	struct region events; /* the table of trace events, which may be empty */
};

/* @elf must outlive the zeroed @out, which is to be freed in any case. */
int module_image_open(Elf *elf, const char *path, struct module_image *out, struct error *err);
void module_image_free(struct module_image *module);

/* The modules that it needs, between commas. */
const char *module_image_depends(const struct module_image *module);

/*
 * Adds its functions and variables to @table (symbol_table.h), and its lines of /proc/kallsyms to
 * @lines. Either may be NULL. This much works for a module of any machine.
 */
void module_image_read_symbols(const struct module_image *module, const char *name,
			       struct blob *table, struct blob *lines);

/* If the module has trace events, copies its data and fills in the pointers there. */
int module_image_load_data(struct module_image *module, const char *path, struct error *err);
