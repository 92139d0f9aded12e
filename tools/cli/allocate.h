// SPDX-License-Identifier: MIT
/*
 * The command's allocations, none of which can fail: if memory runs out, the command ends. Calls
 * into cache/ still return -ENOMEM like any other failure, since a session must survive that.
 *
 * Whatever must not outlast the command, such as a lock or a child, has an undo:
 *
 *	cleanup(undo_drop) struct undo undo = { remove_lock, &lock };
 *
 *	undo_add(&undo);
 */
#pragma once

#include <errno.h>

#include "cache/base/blob.h"
#include "cache/base/vector.h"

struct undo {
	void (*run)(void *arg);
	void *arg;
	struct undo *earlier;
};

/* Only the main thread may call these. Dropping one that was never added does nothing. */
void undo_add(struct undo *undo);
void undo_drop(struct undo *undo);

/* The exit status of out_of_memory(). It is 1 unless a verb gives that another meaning. */
extern int status_of_trouble;

/* Runs each undo, the latest first, says why, and ends the command. Any thread may call it. */
__attribute__((noreturn)) void out_of_memory(void);

/* Takes the result of a call that fails only for want of memory. */
static inline void *allocated(void *pointer)
{
	if (!pointer)
		out_of_memory();
	return pointer;
}

/*
 * For a failure that would otherwise pass for a fault of the input. libelf and libbpf tell of their
 * own allocations only through errno, which must have been 0 before the call that gave @status.
 */
static inline void end_if_out_of_memory(int status)
{
	if (status == -ENOMEM || (status && errno == ENOMEM))
		out_of_memory();
}

#define xpush(vector, ...) (vector_push(vector, __VA_ARGS__) ? out_of_memory() : (void)0)
#define xreserve(vector, more) (vector_reserve(vector, more) ? out_of_memory() : (void)0)
#define xappend(blob, data, size) (blob_append(blob, data, size) ? out_of_memory() : (void)0)
#define xprintf(blob, ...) (blob_printf(blob, __VA_ARGS__) ? out_of_memory() : (void)0)

void *xcalloc(size_t count, size_t size);
char *xstrdup(const char *text);
char *xasprintf(const char *format, ...) __attribute__((format(printf, 1, 2)));
