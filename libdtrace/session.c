// SPDX-License-Identifier: MIT
/* Opening, describing and closing sessions. */
#include "cache/base/text.h"
#include "cache/upkeep/counts.h"
#include "cache/upkeep/last_use.h"
#include "libdtrace/lock.h"
#include "libdtrace/module.h"
#include "libdtrace/result.h"

#define OPTS_FIRST_SIZE (offsetof(struct dtcache_opts, log_arg) + sizeof(void *))
#define INFO_FIRST_SIZE (offsetof(struct dtcache_info, path) + sizeof(const char *))

typedef int acquirer(struct source *source, const struct context *context,
		     struct acquired_types *out, struct error *err);

const char *dtcache_version(void)
{
	return DTCACHE_VERSION;
}

static int unknown_option(struct error *err)
{
	return fail(err, ENOTSUP, "dtcache_opts: an option is set that version %s does not know",
		    DTCACHE_VERSION);
}

static int copy_opts(struct dtcache_opts *copy, const struct dtcache_opts *opts, struct error *err)
{
	if (!opts)
		return 0;
	if (opts->sz < OPTS_FIRST_SIZE)
		return fail(err, EINVAL,
			    "dtcache_opts: sz is %zu, but must be the size of the struct",
			    opts->sz);
	for (size_t i = sizeof(*copy); i < opts->sz; i++) {
		if (((const char *)opts)[i])
			return unknown_option(err);
	}
	memcpy(copy, opts, opts->sz < sizeof(*copy) ? opts->sz : sizeof(*copy));
	return copy->flags & ~(uint64_t)DTCACHE_OWN_PARENT ? unknown_option(err) : 0;
}

static const char *choose_btfpath(const struct dtcache_opts *opts)
{
	if (opts->btfpath)
		return opts->btfpath;
	return secure_getenv("DTRACE_OPT_BTFPATH") ?: "";
}

static int attach(struct dtcache_session *session, const struct dtcache_opts *opts,
		  acquirer *acquire, struct error *err)
{
	const char *btfpath = choose_btfpath(opts);
	struct acquired_types got = { .origin = DTCACHE_ORIGIN_NONE, .reason = "btfpath is none" };
	char reason[TEXT_ESCAPED_SIZE(sizeof(got.reason))];
	struct log log;
	int ret;

	session->callback = (struct callback){ opts->log, opts->log_arg };
	log = callback_log(&session->callback);
	ret = context_init(&session->context, opts->cache_dir, &log, err);
	if (ret)
		return ret;
	if (strcmp(btfpath, "none") != 0) {
		ret = source_open(&session->source, *btfpath ? btfpath : NULL, err);
		if (ret)
			return ret;
		ret = acquire(&session->source, &session->context, &got, err);
		if (ret)
			return ret;
		session->shared = got.shared;
		ret = shared_types_open_parent(got.shared, opts->flags & DTCACHE_OWN_PARENT,
					       &session->parent, err);
		if (ret)
			return ret;
	}
	session->origin = got.origin;
	session->reason = strdup(text_escape(reason, sizeof(reason), got.reason, TEXT_TERMINAL));
	return session->reason ? 0 : fail_memory(err, "a session");
}

static struct dtcache_session *open_session(const struct dtcache_opts *opts, acquirer *acquire)
{
	struct dtcache_session *session = calloc(1, sizeof(*session));
	struct dtcache_opts copy = { 0 };
	struct error err;
	int ret = session ? copy_opts(&copy, opts, &err) : fail_memory(&err, "a session");

	if (!ret)
		ret = attach(session, &copy, acquire, &err);
	if (public_result(ret, &err) == 0)
		return session;
	dtcache_close(session);
	return NULL;
}

struct dtcache_session *dtcache_open(const struct dtcache_opts *opts)
{
	struct dtcache_session *session = open_session(opts, shared_types_get);

	dtcache_count_start(session);
	return session;
}

/* A further session of a process costs no system call here, and is no start of its own. */
void dtcache_count_start(struct dtcache_session *session)
{
	static const char *const origins[] = { "none", "shared", "mapped", "converted" };
	const struct entry *base = session && session->shared ? session->shared->set.base : NULL;

	if (!session)
		return;
	log_debug(&session->context.log, "session: %s: %s", origins[session->origin],
		  session->reason);
	if (!base || session->origin == DTCACHE_ORIGIN_SHARED)
		return;
	counts_add_start(&session->context.stores, session->origin == DTCACHE_ORIGIN_MAPPED);
	if (base->path)
		last_use_note(&session->context.stores, &base->key);
}

struct dtcache_session *dtcache_open_stored(const struct dtcache_opts *opts)
{
	return open_session(opts, shared_types_get_stored);
}

void dtcache_close(struct dtcache_session *session)
{
	LOCK_SCOPE();
	int saved = errno;

	if (!session)
		return;
	module_free_all(session);
	dicts_close(&session->parent);
	shared_types_put(&session->shared);
	source_free(&session->source);
	context_free(&session->context);
	free(session->reason);
	free(session);
	errno = saved;
}

void dtcache_update(struct dtcache_session *session)
{
	LOCK_SCOPE();

	if (!session)
		return;
	session->generation++;
	source_expire_modules(&session->source);
}

int dtcache_get_info(struct dtcache_session *session, struct dtcache_info *info)
{
	LOCK_SCOPE();
	const struct shared_types *shared = session ? session->shared : NULL;
	struct error err;

	if (!session || info->sz < INFO_FIRST_SIZE)
		return public_result(
			fail(&err, EINVAL,
			     "dtcache_info: needs a session, and sz set to the size of the struct"),
			&err);
	memset((char *)info + sizeof(info->sz), 0, info->sz - sizeof(info->sz));
	info->origin = session->origin;
	info->reason = session->reason;
	if (shared) {
		info->sessions = shared->sessions;
		info->path = shared->set.base->path;
	}
	return 0;
}

const char *dtcache_turned_off_by(void)
{
	struct settings settings;

	settings_load(&settings, &silent_log);
	return settings.off_by;
}

void dtcache_count_bypass(const struct dtcache_opts *opts, const char *reason)
{
	cleanup(context_free) struct context context = { 0 };
	struct dtcache_opts copy = { 0 };
	int saved = errno;
	struct error unused;

	if (copy_opts(&copy, opts, &unused) == 0 &&
	    context_init(&context, copy.cache_dir, &silent_log, &unused) == 0)
		counts_add_bypass(&context.stores, reason);
	errno = saved;
}
