/* SPDX-License-Identifier: MIT */
/*
 * A notebook is a directory in memory, where a start leaves its notes. No write waits for a disk
 * there, or for a frozen file system, and the next boot empties it. A process writes to the first
 * of these that is its own, in memory and can be written, and reads all that it trusts:
 *
 *	/run/dtrace-cache
 *	/dev/shm/dtrace-cache-UID     for other users, and in containers and sandboxes
 *
 * A note is a file named STORE.NAME, where STORE is a hash of the first store's path. So each store
 * has notes of its own. Writing takes no lock, and ignores failures.
 */
#pragma once

#include <sys/stat.h>

#include "cache/store/store.h"

/* Names the one notebook to use, in place of those above. */
#define NOTEBOOK_VARIABLE "DTRACE_CACHE_COUNTS_DIR"

struct notebook {
	int dir; /* -1 if there is none */
	char prefix[24];
};

/* Makes it if it is missing. There is none while the cache is off. */
struct notebook notebook_open(const struct stores *stores);
void notebook_close(struct notebook *notebook);

/* One write(), which makes the note if it is missing. @flags is 0, O_APPEND or O_EXCL. */
void notebook_write(const struct notebook *notebook, const char *name, int flags, const void *data,
		    size_t size);

/* Calls @visit with each notebook's note of that name, open for reading. */
typedef void note_visitor(void *arg, int fd, const struct stat *st);
void notebook_visit(const struct stores *stores, const char *name, note_visitor *visit, void *arg);

/* Returns 0 if notebook_open() could give one. Makes nothing. */
int notebook_check_writable(struct error *err);

/* Removes the notes on these stores, as far as this user may, and a notebook that is then empty. */
void notebook_clear(const struct stores *stores);
