// SPDX-License-Identifier: MIT
/* Stands in front of libdtrace, to see handles come and go and to learn their options. */
#include "libdtrace/adapter/handle.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

#include "cache/base/log.h"
#include "libdtrace/adapter/debian.h"
#include "libdtrace/adapter/environment.h"
#include "libdtrace/adapter/next.h"
#include "libdtrace/lock.h"

/* As in <dtrace.h>, which the adapter is built without. */
struct dtrace_vector;
INTERPOSED struct dtrace_hdl *dtrace_open(int version, int flags, int *error);
INTERPOSED struct dtrace_hdl *dtrace_vopen(int version, int flags, int *error,
					   const struct dtrace_vector *vector, void *arg);
INTERPOSED int dtrace_setopt(struct dtrace_hdl *dtrace, const char *option, const char *value);
INTERPOSED void dtrace_setoptenv(struct dtrace_hdl *dtrace, const char *prefix);
INTERPOSED void dtrace_close(struct dtrace_hdl *dtrace);

static struct handle *handles;

struct handle *handle_list(void)
{
	return handles;
}

static struct handle *find(const struct dtrace_hdl *dtrace)
{
	for_each_handle(handle) {
		if (handle->dtrace == dtrace)
			return handle;
	}
	return NULL;
}

/* Where DTrace looks if it has no ctfpath. */
static void default_archive(const struct handle *handle, char path[PATH_MAX])
{
	struct utsname system = { 0 };

	if (!handle->modpath)
		uname(&system);
	snprintf(path, PATH_MAX, "%s%s/kernel/vmlinux.ctfa", handle->modpath ?: "/lib/modules/",
		 system.release);
}

static const char *reason_to_stand_aside(struct handle *handle, const char *archive)
{
	if (handle->hands_off)
		return "its options cannot be followed";
	if (handle->btfpath && strcmp(handle->btfpath, "none") == 0)
		return "btfpath is none";
	if (access(archive, F_OK) == 0)
		return "the kernel has its own vmlinux.ctfa";
	if (!stub_make(&handle->stub, handle->serial))
		return "no stub can be made";
	return NULL;
}

static void steer(struct handle *handle)
{
	char archive[PATH_MAX];
	const char *reason;

	default_archive(handle, archive);
	reason = reason_to_stand_aside(handle, archive);
	if (!reason) {
		handle->steered =
			NEXT(dtrace_setopt)(handle->dtrace, "ctfpath",
					    debian_takes_no_name() ? "" : handle->stub.path) == 0 ||
			handle->steered;
		return;
	}
	log_debug(&default_log, "adapter: standing aside: %s", reason);
	/* ctfpath cannot be unset, but the default comes to the same. */
	if (handle->steered)
		NEXT(dtrace_setopt)(handle->dtrace, "ctfpath", archive);
	handle->steered = false;
}

static void record(struct handle *handle, char **field, const char *value)
{
	free(*field);
	*field = strdup(value);
	handle->hands_off |= !*field;
}

static void note_option(struct handle *handle, const char *option, const char *value)
{
	if (!handle || !value || handle->session || (handle->hands_off && !handle->steered))
		return;
	if (strcmp(option, "ctfpath") == 0) {
		log_debug(&default_log, "adapter: standing aside: ctfpath is set");
		handle->hands_off = true;
		handle->steered = false;
	} else if (strcmp(option, "btfpath") == 0) {
		record(handle, &handle->btfpath, value);
		steer(handle);
	} else if (strcmp(option, "modpath") == 0) {
		record(handle, &handle->modpath, value);
		steer(handle);
	}
}

static struct dtrace_hdl *adopt(struct dtrace_hdl *dtrace)
{
	LOCK_SCOPE();
	static uint64_t last_serial;
	const char *btfpath = secure_getenv("DTRACE_OPT_BTFPATH");
	int saved = errno;
	struct handle *handle;

	environment_restore();
	/* One of the two ways to open may call the other. */
	handle = dtrace && !dtcache_turned_off_by() && !find(dtrace) ? calloc(1, sizeof(*handle)) : NULL;
	if (handle) {
		*handle = (struct handle){ .dtrace = dtrace,
					   .serial = ++last_serial,
					   .stub = STUB_NONE,
					   .next = handles };
		handles = handle;
		/* libdtrace reads this one as it opens, the others in dtrace_setoptenv(). */
		if (btfpath)
			record(handle, &handle->btfpath, btfpath);
		steer(handle);
	}
	errno = saved;
	return dtrace;
}

struct dtrace_hdl *dtrace_open(int version, int flags, int *error)
{
	return adopt(NEXT(dtrace_open)(version, flags, error));
}

struct dtrace_hdl *dtrace_vopen(int version, int flags, int *error,
				const struct dtrace_vector *vector, void *arg)
{
	return adopt(NEXT(dtrace_vopen)(version, flags, error, vector, arg));
}

int dtrace_setopt(struct dtrace_hdl *dtrace, const char *option, const char *value)
{
	int ret = NEXT(dtrace_setopt)(dtrace, option, value);
	LOCK_SCOPE();

	if (ret == 0)
		note_option(find(dtrace), option, value);
	return ret;
}

void dtrace_setoptenv(struct dtrace_hdl *dtrace, const char *prefix)
{
	/* ctfpath is first, so that the others do not steer over it. */
	static const char *const options[][2] = { { "ctfpath", "CTFPATH" },
						  { "btfpath", "BTFPATH" },
						  { "modpath", "MODPATH" } };

	NEXT(dtrace_setoptenv)(dtrace, prefix);
	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		LOCK_SCOPE();
		char name[NAME_MAX];

		snprintf(name, sizeof(name), "%s%s", prefix ?: "DTRACE_OPT_", options[i][1]);
		/* Not secure_getenv(): libdtrace has just acted on the variable, whoever set it. */
		note_option(find(dtrace), options[i][0], getenv(name));
	}
}

/* The address may be another thread's new handle as soon as libdtrace has freed it. */
static struct handle *detach(const struct dtrace_hdl *dtrace)
{
	LOCK_SCOPE();
	struct handle *handle = dtrace ? find(dtrace) : NULL;

	if (handle) {
		handle->dtrace = NULL;
		handle->steered = false;
	}
	return handle;
}

static void discard(struct handle *handle)
{
	LOCK_SCOPE();
	struct handle **link = &handles;

	while (*link != handle)
		link = &(*link)->next;
	*link = handle->next;
	dtcache_close(handle->session);
	stub_free(&handle->stub);
	free(handle->btfpath);
	free(handle->modpath);
	free(handle);
}

void dtrace_close(struct dtrace_hdl *dtrace)
{
	struct handle *handle = detach(dtrace);

	NEXT(dtrace_close)(dtrace);
	if (handle)
		discard(handle);
}
