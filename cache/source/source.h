/* SPDX-License-Identifier: MIT */
/*
 * A source is a vmlinux and its modules. tools/kernel/ makes sources of kernel images too.
 *
 *	source_open(&source, NULL, err)           the running kernel
 *	source_open(&source, "vmlinux", err)      one BTF or ELF file, without modules
 *	source_open(&source, "saved/btf", err)    a directory like /sys/kernel/btf
 *
 * Opening a source reads nothing. Modules are listed when first asked for, so that a lookup in
 * vmlinux does not pay for thousands of them.
 */
#pragma once

#include <time.h>

#include "cache/source/modules.h"
#include "cache/source/vmlinux.h"

struct source {
	struct vmlinux vmlinux;
	char *module_dir; /* NULL if there are no modules, or if their list is fixed */
	module_list modules;
	bool listed;
	struct timespec listed_as_of; /* the directory's ctime then; 0 if that is unreliable */
};

/* @path is NULL for the running kernel. */
int source_open(struct source *source, const char *path, struct error *err);
void source_free(struct source *source);

/* Fills ->modules, unless that has been done since source_expire_modules(). */
int source_list_modules(struct source *source, struct error *err);
void source_expire_modules(struct source *source);

/* Sets @path, which the caller frees, to the file of the module @name as it is now; or -ENOENT. */
int source_find_module(struct source *source, const char *name, char **path, struct error *err);
