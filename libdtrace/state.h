/* SPDX-License-Identifier: MIT */
/* The inside of a session. Only what never changes after opening may be read without the lock. */
#pragma once

#include "cache/base/name_set.h"
#include "libdtrace/shared.h"

struct dtcache_session {
	struct shared_types *shared; /* NULL if btfpath is "none" */
	ctf_dict_t *parent;	     /* a reference to the shared one, or its own */
	struct context context;
	struct callback callback;
	enum dtcache_origin origin;
	char *reason;

	struct source source;	 /* for its modules; the BTF of vmlinux is shared */
	struct name_set modules; /* of struct module */
	uint64_t generation;	 /* counts the calls of dtcache_update() */
};
