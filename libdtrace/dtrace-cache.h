/* SPDX-License-Identifier: MIT */
/*
 * libdtrace-cache: a Linux kernel's types as CTF, converted from its BTF once and then shared.
 *
 * A session is one DTrace handle's view of those types. Opening one takes them from another session
 * of this process, or else maps a stored entry, or else converts the BTF and stores the result. A
 * problem with the cache never fails a session and never changes an answer; it is logged.
 *
 * Errors
 *   A function that fails returns a negative errno, or NULL with errno set. dtcache_errmsg() then
 *   names the file and the cause. A session stays usable after any failure.
 *
 * Lifetime
 *   Dictionaries, BTF and strings belong to their session and last until it is closed, unless a
 *   function says otherwise. Do not close, free, add to or write out a dictionary.
 *
 * Threads and fork
 *   Any function may be called on any thread, and in either process after fork(). libctf has no
 *   locks, its lookups write to a dictionary and to its parent, and all sessions of one kernel
 *   share that parent. So where several threads use sessions, even different ones, put every raw
 *   libctf call on these dictionaries between dtcache_lock() and dtcache_unlock(). That includes
 *   ctf_errno(), and calls on dictionaries of your own that have imported one of them. Or give each
 *   thread a session with DTCACHE_OWN_PARENT.
 *
 * Module names
 *   Dashes and underscores are the same. "vmlinux" is the kernel proper.
 */
#ifndef DTRACE_CACHE_H
#define DTRACE_CACHE_H

#include <ctf-api.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DTCACHE_API __attribute__((visibility("default")))

struct btf;
struct dtcache_session;

enum dtcache_log_level {
	DTCACHE_LOG_WARN,  /* the cache or a module could not be used */
	DTCACHE_LOG_DEBUG, /* each decision */
};

/* Gets one line, safe for a terminal. It runs under the lock and must not use a session. */
typedef void (*dtcache_log_fn)(void *arg, enum dtcache_log_level level, const char *message);

/* Zero it, and set sz to its size: fields may be added. The strings are copied. */
struct dtcache_opts {
	size_t sz;
	/*
	 * A directory like /sys/kernel/btf, or one BTF or ELF file; "none" for no types at all; ""
	 * for the running kernel. NULL takes DTRACE_OPT_BTFPATH, or else the running kernel.
	 */
	const char *btfpath;
	/* The writable store. NULL takes DTRACE_CACHE_DIR, or else the usual ones. */
	const char *cache_dir;
	/* NULL logs to stderr if DTRACE_CACHE_DEBUG is set, and otherwise not at all. */
	dtcache_log_fn log;
	void *log_arg;
	uint64_t flags; /* 0, or the one below. Since 1.4. */
};

/*
 * The session opens a parent dictionary of its own over the shared bytes, at the cost of a few
 * megabytes. Raw libctf calls on its dictionaries then need no lock, so long as one thread at a
 * time uses the session.
 */
#define DTCACHE_OWN_PARENT 1u

/*
 * @opts may be NULL. Fails if vmlinux's BTF is missing or bad, or memory runs out. With btfpath
 * "none" it succeeds, and every request for types gives ENOENT.
 */
DTCACHE_API struct dtcache_session *dtcache_open(const struct dtcache_opts *opts);

/* Sessions may be closed in any order; the last frees what they shared. NULL does nothing. */
DTCACHE_API void dtcache_close(struct dtcache_session *session);

/* Describes this thread's last failure, safe for a terminal. Valid until its next failure. */
DTCACHE_API const char *dtcache_errmsg(void);

/*
 * The dictionary of @module, converted now if no entry holds it. It is this session's own, so
 * ctf_setspecific() is safe on it, and has the parent imported. "shared_ctf" gives that
 * parent. ENOENT means that the module has no BTF, or is not there.
 */
DTCACHE_API ctf_dict_t *dtcache_dict(struct dtcache_session *session, const char *module);

struct dtcache_type {
	ctf_dict_t *dict;
	ctf_id_t id;
	const char *module; /* where it is defined */
};

/*
 * Finds a type such as "struct inode", "pid_t" or "char *" in @module and then in vmlinux. If
 * @module is NULL, it searches vmlinux and then every module, in order of name, and prefers a
 * definition to a forward declaration. Returns -ENOENT if there is none.
 */
DTCACHE_API int dtcache_find_type(struct dtcache_session *session, const char *module,
				  const char *name, struct dtcache_type *out);

/* Finds the type of a global variable in the same way. Per-CPU variables are not found. */
DTCACHE_API int dtcache_find_variable(struct dtcache_session *session, const char *module,
				      const char *name, struct dtcache_type *out);

/* The BTF of @module, or of vmlinux for NULL. It is parsed at the first request. */
DTCACHE_API const struct btf *dtcache_btf(struct dtcache_session *session, const char *module);

/*
 * Returns the BTF id of @name with the BTF_KIND_* @kind, from @module if it has one and otherwise
 * from vmlinux. @module may be NULL. Returns -ENOENT if there is none, or no BTF for vmlinux, as
 * with btfpath "none" or a NULL @session.
 */
DTCACHE_API int32_t dtcache_find_btf_id(struct dtcache_session *session, const char *module,
					const char *name, uint32_t kind);

/*
 * Call this after modules were loaded or unloaded: each is looked at again when it is next asked
 * for. What was handed out before stays valid. A new module can be named without it.
 */
DTCACHE_API void dtcache_update(struct dtcache_session *session);

/* The modules that have BTF, in order of name. A name lasts until the session is next used. */
DTCACHE_API int dtcache_module_count(struct dtcache_session *session);
DTCACHE_API const char *dtcache_module_name(struct dtcache_session *session, size_t index);

enum dtcache_origin {
	DTCACHE_ORIGIN_NONE,   /* btfpath is "none" */
	DTCACHE_ORIGIN_SHARED, /* from another session of this process */
	DTCACHE_ORIGIN_MAPPED, /* from a stored entry */
	DTCACHE_ORIGIN_CONVERTED,
};

/* Set sz to its size: fields may be added. */
struct dtcache_info {
	size_t sz;
	enum dtcache_origin origin; /* of vmlinux's types */
	unsigned int sessions;	    /* that share them now, this one included */
	const char *reason;	    /* for people; the wording may change */
	const char *path;	    /* of the entry, or NULL if the types are in memory only */
};

DTCACHE_API int dtcache_get_info(struct dtcache_session *session, struct dtcache_info *info);

/*
 * The one lock over all sessions. A thread may take it again, and may use sessions under it. The
 * library does not hold it while it converts or waits for a store, unless its caller does.
 */
DTCACHE_API void dtcache_lock(void);
DTCACHE_API void dtcache_unlock(void);

/* The library's version, such as "1.2.0". */
DTCACHE_API const char *dtcache_version(void);

/*
 * The functions below exist only for the adapter, the library that is loaded into DTrace, or
 * for a libdtrace that takes its place. They stay in every later release like the rest, but an
 * ordinary program has no use for them.
 */

/*
 * As dtcache_open(), but it converts nothing, writes nothing and is not counted as a start: without
 * a stored entry it fails with ENOENT. It is for opening types ahead of need. If they are
 * needed after all, dtcache_count_start() counts the start. Both exist since 1.1.
 */
DTCACHE_API struct dtcache_session *dtcache_open_stored(const struct dtcache_opts *opts);
DTCACHE_API void dtcache_count_start(struct dtcache_session *session);

/* Names the variable or the file that turns the cache off. NULL if it is on. Since 1.1. */
DTCACHE_API const char *dtcache_turned_off_by(void);

/* Records for `dtrace-cache status` that a start does without the cache, and why. Since 1.1. */
DTCACHE_API void dtcache_count_bypass(const struct dtcache_opts *opts, const char *reason);

/*
 * A dictionary for a module that dtcache_dict() has none for, such as a built-in one: it is that
 * module's own in this session, and finds the types of vmlinux.
 */
DTCACHE_API ctf_dict_t *dtcache_empty_dict(struct dtcache_session *session, const char *module);

/*
 * The dictionary of a module that is not loaded, from its uncompressed file @path. For the running
 * kernel, the file must have been built for that release. The session then knows @module by this
 * file, until dtcache_update(). Since 1.2.
 */
DTCACHE_API ctf_dict_t *dtcache_dict_of_file(struct dtcache_session *session, const char *module,
					     const char *path);

#ifdef __cplusplus
}
#endif

#endif
