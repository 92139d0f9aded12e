/* SPDX-License-Identifier: MIT */
/* The inside of a session, for the library's own files and for the command. */
#pragma once

#include "cache/base/name_set.h"
#include "libdtrace/shared.h"

struct dtcache_session {
	struct shared_types *shared; /* NULL if btfpath is "none" */
	struct source source;
	struct stores stores;
	struct cover_request request;
	struct log log;
	dtcache_log_fn log_callback;
	void *log_arg;

	enum dtcache_origin origin;
	char *reason;

	struct name_set modules;  /* of struct module */
	struct coverage coverage; /* the last, which knows the modules that were refused */
	uint64_t generation;	  /* counts the updates */
};

/* Opens a session on any source, which it takes, and converts its modules on @threads threads. */
struct dtcache_session *session_open_source(struct source *source, const struct dtcache_opts *opts,
					    unsigned int threads);

/* Fails with -ENOENT if the session has no types at all. */
int session_check_types(const struct dtcache_session *session, struct error *err);

/* Ends a public function: unless @ret is 0 or more, sets errno and dtcache_errmsg(). */
int session_result(int ret, const struct error *err);
