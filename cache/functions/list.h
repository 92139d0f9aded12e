/* SPDX-License-Identifier: MIT */
/*
 * The kernel's own list of traceable functions, in tracefs. vmlinux's lines come first, and then
 * each module's in one run:
 *
 *	vfs_read
 *	xfs_readsb [xfs]
 *
 * For each line of a module the kernel searches all of that module's symbols, so a large module
 * takes it seconds.
 */
#pragma once

#include "cache/base/blob.h"
#include "cache/base/error.h"

#define KERNEL_LIST_NAME "available_filter_functions"

/* With an offset after it, this is how the kernel lists a weak function that was overridden. */
#define INVALID_FUNCTION_PREFIX "__ftrace_invalid_address___"

struct kernel_list {
	int fd;
	const char *path;
};

/* Opens the list wherever tracefs is mounted. The caller closes it. */
int kernel_list_open(struct kernel_list *out, struct error *err);

/* The path of another file of the same tracefs. */
void kernel_list_sibling(const struct kernel_list *list, const char *name, char path[PATH_MAX]);

/*
 * The number of functions that ftrace knows, which is that of the list's lines. Fails if another
 * file has been mounted over the list.
 */
int kernel_list_count(const struct kernel_list *list, uint64_t *out, struct error *err);

/*
 * Both append to @text what follows the bytes that it has, and leave the descriptor's position
 * alone. The first stops once it has seen a module's line.
 */
int kernel_list_read_vmlinux(const struct kernel_list *list, struct blob *text, struct error *err);
int kernel_list_read_rest(const struct kernel_list *list, struct blob *text, struct error *err);

/* The size of vmlinux's lines, with which @text starts. */
size_t kernel_list_vmlinux_size(const struct blob *text);
