// SPDX-License-Identifier: MIT
/* enable and disable. */
#include <fcntl.h>
#include <libgen.h>
#include <string.h>

#include "cache/base/file.h"
#include "cache/base/loadable.h"
#include "cache/store/claim.h"
#include "cache/store/settings.h"
#include "cache/upkeep/last_use.h"
#include "libdtrace/adapter/protocol.h"
#include "libdtrace/unpack/unpack.h"
#include "tools/cli/output.h"
#include "tools/kernel/root.h"
#include "tools/launch/front.h"
#include "tools/launch/runner.h"
#include "tools/launch/trial.h"
#include "tools/verbs/verbs.h"

#define MAX_WAIT_SECONDS 60

/* How far a start of DTrace gets. */
enum progress {
	DOES_NOT_START,
	STARTS,
	COMPILES, /* which is tried only on the running system */
};

/* Like dpkg's own tools, both verbs act on the system that dpkg is installing into. */
static const char *root_of(const struct options *options)
{
	const char *dpkg_root = secure_getenv("DPKG_ROOT");

	if (options->given & OPTION(SYSTEM_ROOT) || !dpkg_root || !*dpkg_root)
		return options->root;
	return dpkg_root;
}

static bool is_running(const struct front *front)
{
	return strcmp(front->root, "/") == 0;
}

static void unlock(struct claim *lock)
{
	claim_release(lock);
	close_descriptor(&lock->dir);
}

/* Waits for any other run. */
static int take_lock(struct claim *lock, const struct front *front, struct error *err)
{
	const int dir = open(front->conf_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	int ret = -ETIMEDOUT;

	for (int s = 0; ret == -ETIMEDOUT && s < MAX_WAIT_SECONDS; s += LOCK_WAIT_SECONDS)
		ret = claim_lock(lock, dir, "dtrace-cache");
	if (ret)
		return fail_errno(err, "%s/dtrace-cache.lock: cannot take this lock%s",
				  front->conf_dir, geteuid() ? " without root" : "");
	return 0;
}

/* Says in @why why it gets no further. */
static enum progress try_dtrace(const struct front *front, struct error *why)
{
	auto_free char *dtrace = is_running(front) ? runner_find_dtrace() : NULL;
	char *const argv[] = { "chroot", (char *)front->root, dtrace ? dtrace : PACKAGED_DTRACE,
			       "-V", NULL };
	auto_blob struct blob printed = { 0 };
	struct trial trial;

	if (child_run(is_running(front) ? argv + 2 : argv, &printed, why))
		return DOES_NOT_START;
	if (!is_running(front))
		return STARTS;
	trial_run_plain(&trial);
	free(trial.dtrace);
	*why = trial.failure;
	return trial.compiled ? COMPILES : STARTS;
}

/* Puts the front in place, and fails if DTrace gets less far with it than without. */
static int write_and_try(struct front *front, struct error *err)
{
	int ret = front_write(front, err);
	enum progress with_front;
	struct error why;

	if (ret)
		return ret;
	if (front_survey(front) || front->state == FRONT_UNFIT)
		return fail(err, EINVAL, "the front does not fit: %s", front->why.text);
	if (front->state != FRONT_IN_PLACE)
		return 0;
	with_front = try_dtrace(front, &why);
	if (with_front == (is_running(front) ? COMPILES : STARTS))
		return 0;
	ret = front_remove(front, true, err);
	if (ret)
		return ret;
	if (try_dtrace(front, err) > with_front)
		return fail(err, EIO, "DTrace fails with the front, and not without: %s", why.text);
	print_line("DTrace could not be tried, since it fails without us too: %s", err->text);
	return front_write(front, err);
}

/*
 * Gives the store what a start cannot make without writing: the means to tell that its file system
 * is frozen, and the files that keep the times of last use.
 */
static void prepare_store(const struct options *options)
{
	cleanup(stores_free) struct stores stores = { 0 };
	const struct store *store;
	auto_close int dir = -1;
	struct error err;

	if (stores_init(&stores, options->cache_dir, &err) == 0)
		dir = stores_open_writable(&stores, &store, &err);
	if (dir >= 0)
		last_use_save(&stores, store, dir);
	else if (dir != -EBUSY && !(options->given & OPTION(RENEW)))
		complain("each start will convert in memory: %s", err.text);
}

static void print_outcome(const struct front *front)
{
	struct settings settings = { 0 };

	if (is_running(front))
		settings_load(&settings, &command_log);
	if (front->state == FRONT_WAITING)
		print_line("The system has no libdtrace yet. Once it has, run this again, unless a "
			   "package's trigger or our hook for dpkg does.");
	else if (front->state == FRONT_PASSED_OVER)
		print_line("Left out: %s. Use 'dtrace-cache exec'.", front->why.text);
	else if (settings.off_by)
		print_line("No start uses the cache while %s turns it off.", settings.off_by);
	else
		print_line("Every program that uses the system's libdtrace is now covered.");
}

/* Root's programs will load it, and say nothing if it is missing. */
static int check_adapter(const struct front *front, struct error *err)
{
	auto_free char *adapter = root_resolve(front->root, INSTALLED_ADAPTER);
	struct stat st;

	if (!adapter || stat(adapter, &st))
		return fail(err, ENOENT,
			    INSTALLED_ADAPTER " is missing: install dtrace-cache first");
	if (is_running(front) &&
	    (loadable_check(adapter, err) || loadable_check(DTCACHE_LIBRARY, err)))
		return fail(err, ERR_DAMAGED, "%s: install dtrace-cache again", err->text);
	return file_check_trust(&st, adapter, err);
}

static int sync_path(const char *path, struct error *err)
{
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC);

	/* A file system that cannot sync, such as squashfs, says EINVAL. */
	if (fd < 0 || (fsync(fd) && errno != EINVAL && errno != EROFS))
		return fail_errno(err, "%s: cannot sync", path);
	return 0;
}

/* The front is synced as it is written. After a power cut it must not lead to half a library. */
static int sync_libraries(const char *root, struct error *err)
{
	static const char *const paths[] = { INSTALLED_ADAPTER, DTCACHE_LIBRARY,
					     DTCACHE_LIBEXECDIR "/" UNPACKER_NAME };

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		auto_free char *path = root_resolve(root, paths[i]);
		int ret;

		if (!path || access(path, F_OK))
			continue;
		ret = sync_path(path, err);
		if (!ret)
			ret = sync_path(dirname(path), err);
		if (ret)
			return ret;
	}
	return 0;
}

int verb_enable(const struct options *options)
{
	cleanup(unlock) struct claim lock = { .dir = -1, .fd = -1 };
	cleanup(front_free) struct front front = { 0 };
	const bool renews = options->given & OPTION(RENEW);
	struct error err, undoing;
	int ret = front_open(&front, root_of(options), &err);
	bool was_enabled;

	/* dpkg's hook also runs for roots that know nothing of us. */
	if (renews && !front.is_ours)
		return EXIT_SUCCESS;
	if (ret || (!renews && check_adapter(&front, &err)))
		return complain("%s", err.text);
	if (front_survey(&front))
		return complain("%s", front.why.text);
	if (is_running(&front) && geteuid() == 0 && !(options->given & OPTION(DRY_RUN)))
		prepare_store(options);
	if (renews && front.state != FRONT_UNFIT)
		return EXIT_SUCCESS;
	if (options->given & OPTION(DRY_RUN)) {
		print_line("would write " CONF_DIR "/%s%s%s, and run ldconfig", front.position.name,
			   *front.real ? " and, in " FRONT_DIR ", a front for " : "", front.real);
		return EXIT_SUCCESS;
	}
	if (sync_libraries(front.root, &err) || take_lock(&lock, &front, &err))
		return complain("%s", err.text);
	if (front_survey(&front))
		return complain("%s", front.why.text);
	was_enabled = *front.conf_name;
	if ((was_enabled || !renews) && write_and_try(&front, &err)) {
		if (front_remove(&front, was_enabled, &undoing) == 0)
			return complain("%s; so the front is taken out", err.text);
		return complain("%s; run 'dtrace-cache disable' once that is mended", err.text);
	}
	if (!renews)
		print_outcome(&front);
	return EXIT_SUCCESS;
}

int verb_disable(const struct options *options)
{
	cleanup(unlock) struct claim lock = { .dir = -1, .fd = -1 };
	cleanup(front_free) struct front front = { 0 };
	struct error err;

	if (front_open(&front, root_of(options), &err))
		return complain("%s", err.text);
	if (!*front.conf_name && access(front.front_dir, F_OK))
		print_line("The cache is not enabled.");
	else if (options->given & OPTION(DRY_RUN))
		print_line("would remove " FRONT_DIR " and " CONF_DIR "/%s, and run ldconfig",
			   front.conf_name);
	else if (take_lock(&lock, &front, &err) || front_remove(&front, false, &err))
		return complain("%s", err.text);
	else
		print_line("DTrace is as it was.");
	return EXIT_SUCCESS;
}
