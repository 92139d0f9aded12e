/* SPDX-License-Identifier: MIT */
/* All that decides what the running kernel's list of traceable functions holds. */
#pragma once

#include "cache/entry/pieces.h"
#include "cache/functions/list.h"
#include "cache/functions/symbols.h"

struct loaded_module {
	struct piece_id id; /* its build-id is empty if it has none */
	bool is_live;	    /* it is neither coming nor going */
	uint64_t inode;	    /* in sysfs, which differs with each load */
};

typedef VECTOR(struct loaded_module) loaded_module_list;

/* Gives the loaded modules in the order of loading, without the hashes of their symbols. */
int loaded_modules_read(loaded_module_list *out, struct error *err);

/* Asks about one module, in one system call. False for a module that is built in. */
bool module_is_loaded(const char *module);

struct kernel_state {
	struct build_id build_id;
	uint64_t function_count;
	loaded_module_list modules;
};

/*
 * Fails unless the state is stable, as it is not while a module is loading or unloading. Reads
 * @symbols again if they are out of date. Free the zeroed @out even after a failure.
 */
int kernel_state_read(const struct kernel_list *list, struct module_symbols *symbols,
		      struct kernel_state *out, struct error *err);
void kernel_state_free(struct kernel_state *state);

/* Returns 0 if the very same modules are loaded now, and ftrace counts as many functions. */
int kernel_state_check_unchanged(const struct kernel_list *list, const struct kernel_state *state,
				 struct error *err);
