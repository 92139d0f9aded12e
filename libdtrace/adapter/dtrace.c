// SPDX-License-Identifier: MIT
/*
 * What the adapter takes over from libdtrace: it sees handles come and go, and learns their
 * options.
 */
#include <stdio.h>

#include "cache/base/log.h"
#include "cache/base/once.h"
#include "libdtrace/adapter/ahead.h"
#include "libdtrace/adapter/archive_name.h"
#include "libdtrace/adapter/environment.h"
#include "libdtrace/adapter/exports.h"
#include "libdtrace/adapter/redirections.h"
#include "libdtrace/adapter/steering.h"
#include "libdtrace/adapter/unknown_size.h"
#include "libdtrace/lock.h"

static const char *attach_error = "libdtrace's imports cannot be redirected"; /* or NULL */

/* While the process has one thread, if we are preloaded and libdtrace is there from the start. */
__attribute__((constructor)) static void restore_early(void)
{
	if (real_find()) {
		environment_restore();
		environment_report(REPORT_PRESENT, "");
	}
}

static void find_libdtrace(void)
{
	environment_restore();
	real_find();
}

static void find_once(void)
{
	static struct once once;

	once_run(&once, find_libdtrace);
}

static void attach(void)
{
	/* One way to open may call the other. If so, that call must not come back here. */
	const struct redirection own[] = { REDIRECT(dtrace_open, real.open),
					   REDIRECT(dtrace_vopen, real.vopen),
					   REDIRECT(dtrace_close, real.close),
					   { NULL, NULL } };

	imports_redirect(real.open, own);
	/* Another copy of libctf may lay dictionaries out differently than ours does. */
	if (!imports_include(real.open, "ctf_lookup_by_name")) {
		attach_error = "this libdtrace has libctf linked statically, where the adapter "
			       "cannot reach it";
		return;
	}
	if (!imports_redirect(real.open, libc_redirections) ||
	    !imports_redirect(real.open, libctf_redirections))
		return;
	if (!imports_redirect(real.open, search_redirections))
		log_debug(&default_log,
			  "adapter: this libdtrace is bound to its own functions, and "
			  "gets no types of modules that are not loaded");
	attach_error = NULL;
}

struct open_args {
	int version, flags, *error;
	bool has_vector;
	const struct dtrace_vector *vector;
	void *arg;
};

static struct dtrace_hdl *open_real(const struct open_args *args)
{
	if (args->has_vector)
		return real.vopen(args->version, args->flags, args->error, args->vector, args->arg);
	return real.open(args->version, args->flags, args->error);
}

static struct dtrace_hdl *open_steered(const struct open_args *args)
{
	struct dtcache_session *types;
	struct dtrace_hdl *dtrace;
	struct handle *handle;
	struct ahead ahead;
	int saved;

	ahead_start(&ahead);
	handle_first_created = NULL;
	dtrace = open_real(args);
	saved = errno;
	types = ahead_finish(&ahead);
	handle = dtrace ? handle_add(dtrace, handle_first_created) : NULL;
	if (handle) {
		handle->ahead = take_ptr(types);
		steering_start(handle);
	} else if (dtrace) {
		steering_stand_aside(NULL, "out of memory");
	}
	dtcache_close(types);
	errno = saved;
	return dtrace;
}

static const char *why_not_steer(const struct open_args *args)
{
	static struct once once;

	if (dtcache_turned_off_by())
		return "the cache is turned off";
	once_run(&once, attach);
	if (attach_error)
		return attach_error;
	if (!archive_name_detect(args->version, args->flags))
		return "this libdtrace does not open the archive that it is given";
	return NULL;
}

static struct dtrace_hdl *open_handle(const struct open_args *args)
{
	struct dtrace_hdl *dtrace;
	const char *reason;

	find_once();
	if (!real.open) {
		log_debug(&default_log, "adapter: libdtrace is not loaded");
		errno = ENOSYS;
		return NULL;
	}
	reason = why_not_steer(args);
	if (!reason)
		return open_steered(args);
	dtrace = open_real(args);
	/* If no handle opens, as for a user without privileges, we are not the cause. */
	if (dtrace)
		steering_stand_aside(NULL, reason);
	return dtrace;
}

struct dtrace_hdl *dtrace_open(int version, int flags, int *error)
{
	return open_handle(
		&(struct open_args){ .version = version, .flags = flags, .error = error });
}

struct dtrace_hdl *dtrace_vopen(int version, int flags, int *error,
				const struct dtrace_vector *vector, void *arg)
{
	return open_handle(&(struct open_args){ version, flags, error, true, vector, arg });
}

int dtrace_setopt(struct dtrace_hdl *dtrace, const char *option, const char *value)
{
	int ret;

	find_once();
	ret = real.setopt(dtrace, option, value);
	if (ret == 0)
		steering_note_option(handle_find(dtrace), option, value);
	return ret;
}

void dtrace_setoptenv(struct dtrace_hdl *dtrace, const char *prefix)
{
	/* ctfpath is first, so that the others do not steer over it. */
	static const char *const options[][2] = { { "ctfpath", "CTFPATH" },
						  { "btfpath", "BTFPATH" },
						  { "modpath", "MODPATH" } };

	find_once();
	real.setoptenv(dtrace, prefix);
	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		char name[NAME_MAX];

		snprintf(name, sizeof(name), "%s%s", prefix ?: "DTRACE_OPT_", options[i][1]);
		/* Not secure_getenv(): libdtrace has just acted on the variable, whoever set it. */
		steering_note_option(handle_find(dtrace), options[i][0], getenv(name));
	}
}

void *dtrace_program_strcompile(struct dtrace_hdl *dtrace, const char *text, int last_field,
				unsigned int flags, int argc, char *const *argv)
{
	void *program;

	find_once();
	unknown_size_reset();
	program = real.program_strcompile(dtrace, text, last_field, flags, argc, argv);
	return unknown_size_check(dtrace, program);
}

void *dtrace_program_fcompile(struct dtrace_hdl *dtrace, FILE *file, unsigned int flags, int argc,
			      char *const *argv)
{
	void *program;

	find_once();
	unknown_size_reset();
	program = real.program_fcompile(dtrace, file, flags, argc, argv);
	return unknown_size_check(dtrace, program);
}

/* These addresses may be another thread's as soon as libdtrace has freed them. */
static struct handle *detach(const struct dtrace_hdl *dtrace)
{
	LOCK_SCOPE();
	struct handle *handle = handle_find(dtrace);

	if (handle) {
		handle->dtrace = NULL;
		handle->c_dict = NULL;
		handle->steered = false;
	}
	return handle;
}

void dtrace_close(struct dtrace_hdl *dtrace)
{
	struct handle *handle = detach(dtrace);

	find_once();
	real.close(dtrace);
	if (handle)
		handle_remove(handle);
}
