/* SPDX-License-Identifier: MIT */
/*
 * The types that the sessions of one kernel share, counted by reference. The running kernel's are
 * kept apart from those of any btfpath, even for the same key.
 */
#pragma once

#include "cache/lookup/dicts.h"
#include "cache/source/loader.h"
#include "cache/update/serve.h"
#include "libdtrace/callback.h"

struct shared_types {
	struct vmlinux vmlinux; /* never changes */
	struct loader loader;
	struct entry_set set;
	struct parent_dict parent; /* its view serves every parent; its dictionary may be NULL */
	unsigned int sessions;
	bool in_sysfs;
	bool cache_off;
	struct shared_types *next;
};

/* Room for two messages of errors, and for the words between them. */
#define REASON_SIZE (2 * sizeof(struct error) + 32)

/* The types that a session has got, and where they came from. */
struct acquired_types {
	struct shared_types *shared;
	enum dtcache_origin origin;
	char reason[REASON_SIZE]; /* for dtcache_info */
};

/*
 * Both take a reference to the types, and hold the lock only briefly. A failure changes no count.
 * If no store has an entry, the first converts; the second writes nothing, and gives -ENOENT.
 */
int shared_types_get(struct source *source, const struct context *context,
		     struct acquired_types *out, struct error *err);
int shared_types_get_stored(struct source *source, const struct context *context,
			    struct acquired_types *out, struct error *err);

/* Gives a reference to the shared parent dictionary, or one of the caller's own. Close it first. */
int shared_types_open_parent(struct shared_types *shared, bool is_own, ctf_dict_t **out,
			     struct error *err);

void shared_types_put(struct shared_types **shared);

/* As serve_modules(). Call it under the lock, which it lets go of while it works. */
int shared_types_serve_modules(struct shared_types *shared, const struct context *context,
			       const module_list *modules, const char *wanted, struct error *err);
