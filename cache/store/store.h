/* SPDX-License-Identifier: MIT */
/*
 * A store is a directory of cached files. The usual ones are, in order:
 *
 *	/var/cache/dtrace        PLACE_SYSTEM
 *	~/.cache/dtrace          PLACE_USER
 *	/usr/lib/dtrace-cache    PLACE_PACKAGED
 *
 * A store or a file in it is used only if file_check_trust() passes its open descriptor. What is
 * missing is -ENOENT; what is not trusted is -ERR_UNTRUSTED.
 */
#pragma once

#include <stddef.h>

#include "cache/base/error.h"

enum place {
	PLACE_NAMED, /* --cache-dir or DTRACE_CACHE_DIR */
	PLACE_SYSTEM,
	PLACE_USER,
	PLACE_PACKAGED, /* never written */
};

struct store {
	char *path;
	enum place place;
};

/* In the order in which they are read. The first that can be written takes new files. */
struct stores {
	struct store list[4];
	size_t count;
};

/* @dir names the writable store; NULL leaves that to the environment. */
int stores_init(struct stores *stores, const char *dir, struct error *err);
void stores_free(struct stores *stores);
const char *place_name(enum place place);

/*
 * Both return a descriptor of the trusted directory. The second makes it if it is missing, and
 * gives -EBUSY if it can tell that a write would wait for a frozen file system.
 */
int store_open(const struct store *store, struct error *err);
int stores_open_writable(const struct stores *stores, const struct store **store,
			 struct error *err);

/* The store that stores_open_writable() would give, found without making anything; or NULL. */
const struct store *stores_find_writable(const struct stores *stores, struct error *err);

/* The store in which the file @path lies, or NULL. */
const struct store *stores_find_owner(const struct stores *stores, const char *path);
