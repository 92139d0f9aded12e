/* SPDX-License-Identifier: MIT */
/*
 * A saved copy of tracefs's list of traceable functions, which the kernel takes seconds to write.
 *
 * A store has one copy, which only root writes or reads. It is served only in the state (state.h)
 * that held both before and after it was read, and only to a caller who has opened the kernel's own
 * file, so that permissions and lockdown still decide. It has names, and no addresses.
 */
#pragma once

#include "cache/base/blob.h"
#include "cache/base/log.h"
#include "cache/store/store.h"

#define FUNCTIONS_LIST_NAME "available_filter_functions"

/* The kernel's list, open for reading. */
struct kernel_list {
	int fd;
	const char *path;
};

/* Opens the list wherever tracefs is mounted. The caller closes it. */
int functions_open(struct kernel_list *out, struct error *err);

/* Gives the saved copy, if it is what the kernel would write now. Writes nothing. */
int functions_find(const struct kernel_list *list, const struct stores *stores, struct blob *out,
		   struct error *err);

/*
 * Gives the saved copy, or else reads the kernel's and saves that; each decision is logged. After a
 * failure the caller reads the kernel's file itself, whose position has not moved. Free the
 * zeroed @out in any case.
 */
int functions_get(const struct kernel_list *list, const struct stores *stores,
		  const struct log *log, struct blob *out, struct error *err);

/* The same without a look at the saved copy. */
int functions_get_afresh(const struct kernel_list *list, const struct stores *stores,
			 const struct log *log, struct blob *out, struct error *err);
