// SPDX-License-Identifier: MIT
#include "libdtrace/adapter/steering.h"

#include <string.h>

#include "cache/base/log.h"
#include "cache/source/modules_dep.h"
#include "libdtrace/adapter/archive_name.h"
#include "libdtrace/adapter/environment.h"
#include "libdtrace/lock.h"

struct dtcache_opts steering_opts(const char *btfpath)
{
	return (struct dtcache_opts){ .sz = sizeof(struct dtcache_opts),
				      .btfpath = btfpath ?: "",
				      .cache_dir = environment_cache_dir(),
				      .flags = DTCACHE_OWN_PARENT };
}

static void set_steered(struct handle *handle, bool steered)
{
	LOCK_SCOPE();

	handle->steered = steered;
}

void steering_stand_aside(struct handle *handle, const char *reason)
{
	const struct dtcache_opts opts = steering_opts(NULL);

	log_debug(&default_log, "adapter: the cache is bypassed: %s", reason);
	environment_report(REPORT_STOOD_ASIDE, reason);
	if (!handle || !handle->counted)
		dtcache_count_bypass(&opts, reason);
	if (handle) {
		handle->counted = true;
		set_steered(handle, false);
		dtcache_close(take_ptr(handle->ahead));
	}
}

static void steer(struct handle *handle)
{
	char tree[PATH_MAX], archive[PATH_MAX], name[STUB_NAME_SIZE];
	const bool has_own = modules_find_own_ctf(handle_module_tree(handle, tree), archive);
	const char *reason = NULL;

	if (handle->must_stand_aside)
		reason = "its options cannot be followed";
	else if (handle->btfpath && strcmp(handle->btfpath, "none") == 0)
		reason = "btfpath is none";
	else if (has_own)
		reason = OWN_TYPES_REASON;
	else if (real.setopt(handle->dtrace, "ctfpath", archive_name_of(handle->serial, name)))
		reason = "this libdtrace refuses the option ctfpath";
	if (!reason) {
		set_steered(handle, true);
		return;
	}
	/* ctfpath cannot be unset, but the default comes to the same. */
	real.setopt(handle->dtrace, "ctfpath", archive);
	steering_stand_aside(handle, reason);
}

static void record(struct handle *handle, char **field, const char *value)
{
	free(*field);
	*field = strdup(value);
	handle->must_stand_aside |= !*field;
}

void steering_start(struct handle *handle)
{
	/* libdtrace reads this one as it opens, the others in dtrace_setoptenv(). */
	const char *btfpath = secure_getenv("DTRACE_OPT_BTFPATH");

	if (btfpath)
		record(handle, &handle->btfpath, btfpath);
	steer(handle);
}

void steering_note_option(struct handle *handle, const char *option, const char *value)
{
	if (!handle || !value || handle->session || handle->must_stand_aside)
		return;
	if (strcmp(option, "ctfpath") == 0) {
		handle->must_stand_aside = true;
		steering_stand_aside(handle, "ctfpath is set");
	} else if (strcmp(option, "btfpath") == 0) {
		if (strcmp(value, handle->btfpath ?: "") != 0)
			dtcache_close(take_ptr(handle->ahead));
		record(handle, &handle->btfpath, value);
		steer(handle);
	} else if (strcmp(option, "modpath") == 0) {
		record(handle, &handle->modpath, value);
		steer(handle);
	}
}
