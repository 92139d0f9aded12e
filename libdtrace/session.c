// SPDX-License-Identifier: MIT
/* Opening, describing and closing sessions. */
#include "libdtrace/session.h"

#include "cache/base/text.h"
#include "cache/store/switch.h"
#include "libdtrace/lock.h"
#include "libdtrace/module.h"

#define OPTS_FIRST_SIZE (offsetof(struct dtcache_opts, log_arg) + sizeof(void *))
#define INFO_FIRST_SIZE (offsetof(struct dtcache_info, path) + sizeof(const char *))

static __thread char last_error[sizeof(struct error)];

int session_result(int ret, const struct error *err)
{
	if (ret < 0) {
		text_escape(last_error, sizeof(last_error), err->text, TEXT_TERMINAL);
		errno = -ret;
	}
	return ret;
}

const char *dtcache_errmsg(void)
{
	return last_error;
}

const char *dtcache_version(void)
{
	return DTCACHE_VERSION;
}

int session_check_types(const struct dtcache_session *session, struct error *err)
{
	if (!session)
		return fail(err, ENOENT, "there is no session");
	return session->shared ? 0 :
				 fail(err, ENOENT, "btfpath is none, so there are no kernel types");
}

static void forward_log(void *arg, enum log_level level, const char *message)
{
	const struct dtcache_session *session = arg;

	session->log_callback(session->log_arg,
			      level == LOG_LEVEL_WARN ? DTCACHE_LOG_WARN : DTCACHE_LOG_DEBUG,
			      message);
}

static void close_session(struct dtcache_session **session)
{
	dtcache_close(*session);
}

static int attach(struct dtcache_session *session, const struct dtcache_opts *opts,
		  struct error *err)
{
	static const char *const origins[] = { "none", "shared", "mapped", "converted" };
	struct provenance provenance = { DTCACHE_ORIGIN_NONE, { "btfpath is none" } };
	char reason[sizeof(provenance.reason)];
	int ret = 0;

	session->log_callback = opts->log;
	session->log_arg = opts->log_arg;
	session->log = (struct log){ opts->log ? forward_log : NULL, session };
	session->request.stores = &session->stores;
	session->request.log = &session->log;

	if (session->source.vmlinux_path) {
		if (!cache_is_off())
			ret = stores_init(&session->stores, opts->cache_dir, err);
		if (!ret)
			ret = shared_types_get(&session->source, &session->request,
					       &session->shared, &provenance, err);
	}
	if (ret)
		return ret;
	log_debug(&session->log, "session: %s: %s", origins[provenance.origin],
		  provenance.reason.text);
	session->origin = provenance.origin;
	session->reason =
		strdup(text_escape(reason, sizeof(reason), provenance.reason.text, TEXT_TERMINAL));
	return session->reason ? 0 : fail_memory(err, "a session");
}

struct dtcache_session *session_open_source(struct source *source, const struct dtcache_opts *opts,
					    unsigned int threads)
{
	LOCK_SCOPE();
	cleanup(close_session) struct dtcache_session *session = calloc(1, sizeof(*session));
	struct error err;

	if (!session) {
		source_free(source);
		session_result(fail_memory(&err, "a session"), &err);
		return NULL;
	}
	session->request.threads = threads;
	session->source = *source;
	*source = (struct source){ 0 };
	return session_result(attach(session, opts, &err), &err) ? NULL : take_ptr(session);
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
			return fail(err, ENOTSUP,
				    "dtcache_opts: an option is set that version %s does not know",
				    DTCACHE_VERSION);
	}
	memcpy(copy, opts, opts->sz < sizeof(*copy) ? opts->sz : sizeof(*copy));
	return 0;
}

struct dtcache_session *dtcache_open(const struct dtcache_opts *opts)
{
	cleanup(source_free) struct source source = { 0 };
	struct dtcache_opts copy = { 0 };
	struct error err;
	int ret = copy_opts(&copy, opts, &err);
	const char *btfpath = copy.btfpath ?: secure_getenv("DTRACE_OPT_BTFPATH") ?: "";

	if (!ret && strcmp(btfpath, "none") != 0)
		ret = source_open(&source, *btfpath ? btfpath : NULL, &err);
	/* A library starts no threads behind its caller's back. */
	return session_result(ret, &err) ? NULL : session_open_source(&source, &copy, 1);
}

void dtcache_close(struct dtcache_session *session)
{
	LOCK_SCOPE();
	int saved = errno;

	if (!session)
		return;
	module_free_all(session);
	coverage_free(&session->coverage);
	shared_types_put(&session->shared);
	source_free(&session->source);
	stores_free(&session->stores);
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
	source_forget_modules(&session->source);
}

static const char *entry_path(const struct shared_types *shared)
{
	const struct entry *entry = shared ? shared->types.entries : NULL;

	while (entry && !entry->path)
		entry = entry->next;
	return entry ? entry->path : NULL;
}

int dtcache_get_info(struct dtcache_session *session, struct dtcache_info *info)
{
	LOCK_SCOPE();
	struct error err;

	if (!session || info->sz < INFO_FIRST_SIZE)
		return session_result(
			fail(&err, EINVAL,
			     "dtcache_info: needs a session, and sz set to the size of the struct"),
			&err);
	memset((char *)info + sizeof(info->sz), 0, info->sz - sizeof(info->sz));
	info->origin = session->origin;
	info->sessions = session->shared ? session->shared->sessions : 0;
	info->reason = session->reason;
	info->path = entry_path(session->shared);
	return 0;
}
