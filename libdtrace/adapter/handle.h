// SPDX-License-Identifier: MIT
/*
 * The adapter's record of each libdtrace handle. As in libdtrace, one thread at a time uses a
 * handle, and no two handles share a dictionary. So only the list of handles needs a lock, with the
 * few fields by which a thread finds its own handle in it.
 */
#pragma once

#include <limits.h>

#include "cache/base/vector.h"
#include "libdtrace/dtrace-cache.h"
#include "libdtrace/hook/real.h"

struct served_module {
	char *name;
	ctf_dict_t *dict;
	struct own_ctf *own; /* if the dictionary is the CTF of the module's file */
	bool has_btf;	     /* the dictionary was converted from BTF */
	bool is_unloaded;    /* the module is not loaded, and the BTF is from its file */
};

struct handle {
	char *btfpath, *modpath; /* as the user set them, or NULL */
	bool must_stand_aside;	 /* the user set ctfpath, or an option could not be recorded */
	bool counted;		 /* its standing aside has been counted */
	struct dtcache_session *ahead;	 /* from ahead_finish(), until it is needed */
	struct dtcache_session *session; /* once DTrace has asked for types */
	VECTOR(struct served_module) modules;

	/* Written under the library's lock: */
	struct dtrace_hdl *dtrace;
	uint64_t serial;
	bool steered;		  /* its ctfpath leads to us */
	ctf_dict_t *parent;	  /* of its kernel's types, once it has ours */
	const ctf_dict_t *c_dict; /* the parent of the types that D and its scripts define */
	struct handle *next;
};

/* For a handle that libdtrace has just opened. Returns NULL if memory runs out. */
struct handle *handle_add(struct dtrace_hdl *dtrace, const ctf_dict_t *c_dict);

/* Frees it, once libdtrace has closed its dictionaries. */
void handle_remove(struct handle *handle);

/* Each returns NULL if there is none. The last takes a dictionary of the kernel's types. */
struct handle *handle_find(const struct dtrace_hdl *dtrace);
struct handle *handle_of_archive(const ctf_archive_t *archive);
struct handle *handle_of_dict(ctf_dict_t *dict);

/* True for any dictionary of a handle that has our types, be it DTrace's own "C" or "D". */
bool handle_serves(ctf_dict_t *dict);

/* What the handle has last got for the module @name; or NULL. */
const struct served_module *handle_last_served(const struct handle *handle, const char *name);

/* The first of all handles; the others follow through ->next. Call it under the lock. */
struct handle *handle_list(void);

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared */
#define for_each_handle(handle) \
	for (struct handle *handle = handle_list(); handle; handle = handle->next)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Gives the tree of modules that DTrace uses, and returns @out. */
char *handle_module_tree(const struct handle *handle, char out[PATH_MAX]);

/* libdtrace's "C" is the first dictionary that it creates as it opens a handle on this thread. */
extern __thread const ctf_dict_t *handle_first_created;
