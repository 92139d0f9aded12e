/* SPDX-License-Identifier: MIT */
/*
 * All that decides what the kernel's list of traceable functions holds: the boot, the modules, and
 * the number of functions that ftrace knows. A module counts by its build-id and by the inode that
 * sysfs gave it as it was loaded, so another build is another module even if it has no build-id.
 */
#pragma once

#include "cache/base/blob.h"
#include "cache/base/error.h"
#include "cache/base/hash.h"
#include "cache/base/vector.h"

struct loaded_module {
	char name[NAME_MAX + 1];
};

struct kernel_state {
	struct hash boot;
	struct hash hash; /* of all else */
	uint64_t function_count;
	VECTOR(struct loaded_module) modules; /* in order of name */
};

/*
 * @fd is the open list, at @path. Fails in any doubt, as while a module is coming or going. Free
 * the zeroed @out in any case.
 */
int kernel_state_read(int fd, const char *path, struct kernel_state *out, struct error *err);
void kernel_state_free(struct kernel_state *state);

/* Returns 0 if @list has a line for each function, and names no module but those of @state. */
int kernel_state_check_list(const struct kernel_state *state, const struct blob *list,
			    struct error *err);
