/* SPDX-License-Identifier: MIT */
/* The caller's log callback, which is promised to run under the lock. */
#pragma once

#include "cache/base/vector.h"
#include "cache/update/context.h"
#include "libdtrace/dtrace-cache.h"

struct callback {
	dtcache_log_fn function; /* may be NULL */
	void *arg;
};

/* A log that calls @callback, which must outlive it. */
struct log callback_log(struct callback *callback);

struct held_message {
	enum log_level level;
	char *text;
};

/*
 * A copy of a context whose log collects messages, to pass them on later. The callback runs under
 * the library's lock, and a thread that holds a store's lock must not wait for that one: its holder
 * may be waiting for the store.
 */
struct deferred_log {
	struct context context;
	const struct log *destination;
	VECTOR(struct held_message) messages;
};

void deferred_log_start(struct deferred_log *deferred, const struct context *context);

/* Passes the messages on. */
void deferred_log_flush(struct deferred_log *deferred);
