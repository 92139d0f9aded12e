// SPDX-License-Identifier: MIT
/* enable and disable. */
#include <fcntl.h>

#include "cache/base/file.h"
#include "cache/store/claim.h"
#include "cache/upkeep/last_use.h"
#include "tools/cli/output.h"
#include "tools/enable/installation.h"
#include "tools/enable/start.h"
#include "tools/entries/running.h"
#include "tools/kernel/target.h"
#include "tools/verbs/verbs.h"

#define MAX_WAIT_SECONDS 60
#define LOCK_NAME "dtrace-cache"

/* Like dpkg's own tools, both verbs act on the system that dpkg is installing into. */
static const char *root_of(const struct options *options)
{
	const char *dpkg_root = secure_getenv("DPKG_ROOT");

	if (options->given & OPTION(SYSTEM_ROOT) || !dpkg_root || !*dpkg_root)
		return options->root;
	return dpkg_root;
}

struct lock {
	struct claim claim;
	struct undo undo;
};

#define NO_LOCK                                 \
	{                                       \
		.claim = {.dir = -1, .fd = -1 } \
	}

static void unlock(void *arg)
{
	struct lock *lock = arg;

	undo_drop(&lock->undo);
	claim_release(&lock->claim);
	close_descriptor(&lock->claim.dir);
}

/* Waits for any other run. */
static int take_lock(struct lock *lock, const struct front *front, struct error *err)
{
	const int dir = open(front->conf_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	int ret = -ETIMEDOUT;

	for (int s = 0; ret == -ETIMEDOUT && s < MAX_WAIT_SECONDS; s += LOCK_WAIT_SECONDS)
		ret = claim_lock(&lock->claim, dir, LOCK_NAME);
	if (ret)
		return fail_errno(err, "%s/" LOCK_NAME ".lock: cannot take this lock%s",
				  front->conf_dir, geteuid() ? " without root" : "");
	lock->undo = (struct undo){ unlock, .arg = lock };
	undo_add(&lock->undo);
	return 0;
}

/* A renewal follows every package, and nearly always finds nothing to do. That needs no lock. */
static bool needs_renewal(struct front *front)
{
	cleanup(placement_free) struct placement place = { 0 };

	if (front_survey(front))
		return true;
	if (front->is_unsuitable)
		return front->is_in_cache;
	if (front->has_harmed && !front->is_in_cache)
		return harm_can_be_checked(front) && !front_has_harmed_as_it_is(front);
	return placement_find(front, &place, IGNORED) || !front_is_at(front, &place) ||
	       harm_is_suspected(front);
}

static void take_out_untried(void *front)
{
	if (front_take_out(front, OUT_FOR_NOW, IGNORED) == 0)
		complain("the front could not be tried, so it is taken out");
}

/* With @needs_proof, a trial that shows nothing is a failure. */
static int put_in_and_try(struct front *front, const struct placement *place, bool needs_proof,
			  struct showing *showing, struct error *err)
{
	cleanup(undo_drop) struct undo undo = { take_out_untried, .arg = front };
	int ret = installation_sync(front->root, err);

	undo_add(&undo);
	if (!ret)
		ret = front_put_in(front, place, err);
	if (ret)
		return ret;
	if (front->state == FRONT_UNFIT)
		return fail(err, EINVAL, "the front does not fit: %s", front->why.text);
	ret = harm_check(front, place, showing, err);
	if (!ret && needs_proof && showing->has_failed)
		return fail(err, EIO,
			    "DTrace has failed with the front, and now fails without it too: %s",
			    showing->failure.text);
	return ret;
}

static int give_up(struct front *front, enum absence absence, const struct error *why)
{
	struct error undoing;

	if (front_take_out(front, absence, &undoing) == 0)
		return complain("%s; so the front is taken out", why->text);
	complain("%s", why->text);
	return complain("%s", undoing.text);
}

/*
 * A front of ours that is there already is no better than one that we would refuse to put in. That
 * of another installation has its own libraries, and goes only if it stops programs.
 */
static int refuse(struct front *front, bool is_dry, const struct error *why)
{
	if (!front->is_in_cache)
		return complain("%s; so the front is not put in", why->text);
	if (!front->is_ours && front_check_links(front, &front->links, IGNORED) == 0 &&
	    !harm_is_suspected(front))
		return complain("%s; so the other installation's front stays", why->text);
	if (is_dry)
		return complain("%s; so the front would be taken out", why->text);
	return give_up(front, OUT_FOR_NOW, why);
}

static int leave_out(struct front *front, bool is_dry)
{
	struct error err;

	/* To take the links away would stop the programs that get that copy. */
	if (front->real_is_copy)
		return complain("%s", front->why.text);
	if (is_dry)
		print_line("would leave the front out: %s", front->why.text);
	else if (front_take_out(front, OUT_FOR_NOW, &err))
		return complain("%s", err.text);
	return EXIT_SUCCESS;
}

static int print_plan(const struct front *front, const struct placement *place)
{
	print_line("would write " FRONT_FILE " and " CONF_DIR "/%s, and run ldconfig",
		   place->position.name);
	if (links_lack_spare(front->root, front->cache.system_dir))
		print_line("would make the link %s/" DTCACHE_REAL_SONAME, front->cache.system_dir);
	for (size_t i = 0; i < DTCACHE_FRONT_FOLDERS && place->links.targets[i]; i++) {
		const char *target = place->links.targets[i];

		print_line("the front would look for libdtrace in %.*s",
			   (int)(strrchr(target, '/') - target), target);
	}
	return EXIT_SUCCESS;
}

static int enable_front(const struct options *options, struct front *front, struct showing *showing)
{
	const bool is_dry = options->given & OPTION(DRY_RUN);
	cleanup(unlock) struct lock lock = NO_LOCK;
	cleanup(placement_free) struct placement place = { 0 };
	struct error err;
	bool was_enabled, needs_proof;

	if (!is_dry && take_lock(&lock, front, &err))
		return complain("%s", err.text);
	/* What follows goes by the loader's cache. If this fails, so will a later run. */
	if (!is_dry)
		ldconfig_run(front->root, &err);
	if (front_survey(front))
		return complain("%s", front->why.text);
	/* Another run may have had the lock first. */
	if (options->given & OPTION(RENEW) && !front->is_ours)
		return EXIT_SUCCESS;
	if (front->is_unsuitable)
		return leave_out(front, is_dry);
	was_enabled = *front->conf_name;
	needs_proof = options->given & OPTION(RENEW) && front->has_harmed;
	if (placement_find(front, &place, &err))
		return refuse(front, is_dry, &err);
	if (is_dry)
		return print_plan(front, &place);
	if (put_in_and_try(front, &place, needs_proof, showing, &err) == 0)
		return EXIT_SUCCESS;
	if (!was_enabled)
		return give_up(front, OUT_DISABLED, &err);
	return give_up(front, showing->is_harmed || needs_proof ? OUT_FOR_HARM : OUT_FOR_NOW, &err);
}

/*
 * Gives the store what a start cannot make without writing: the means to tell that its file system
 * is frozen, and the files that keep the times of last use. Returns false if no store can be
 * written.
 */
static bool prepare_store(const struct stores *stores)
{
	const struct store *store;
	auto_close int dir = stores_open_writable(stores, &store, IGNORED);

	if (dir >= 0)
		last_use_save(stores, store, dir);
	return dir >= 0;
}

/*
 * A start stores what is missing by itself, so nothing here is a failure of `enable`. If no store
 * can be written, this still finds out whether a packaged entry serves.
 */
static void store_running_kernel(const struct context *context, bool can_write)
{
	struct error err;

	if (can_write && !running_is_our_system())
		print_line("This may be a chroot or a container, so nothing of the running kernel "
			   "is stored beforehand.");
	else if (running_store_types(context, &err))
		complain("the running kernel's types are not stored: %s", err.text);
	else if (running_store_functions(context, &err))
		print_line("The running kernel's types are ready, but not its list of traceable "
			   "functions: %s",
			   err.text);
	else
		print_line("The running kernel's types and its list of traceable functions are "
			   "ready.");
}

static void finish_here(const struct options *options, const struct front *front,
			struct showing *showing)
{
	cleanup(context_free) struct context context = { 0 };
	struct error err;
	const int ret = target_open_context(options, &context, &err);
	const char *off_by = context.settings.off_by;
	const bool can_write = !ret && !off_by && prepare_store(&context.stores);

	if (options->given & OPTION(RENEW))
		return;
	trial_explain(&showing->trial, off_by);
	start_print_enabled(showing, front);
	if (ret)
		complain("the running kernel's types are not stored: %s", err.text);
	else if (!off_by)
		store_running_kernel(&context, can_write);
}

int verb_enable(const struct options *options)
{
	cleanup(front_free) struct front front = { 0 };
	const bool renews = options->given & OPTION(RENEW);
	struct showing showing = { 0 };
	struct error err;
	int status = front_open(&front, root_of(options), &err);
	const bool was_anothers = *front.conf_name && !front.is_ours;

	/* dpkg's hook also runs for roots that know nothing of us. */
	if (renews && !front.is_ours)
		return EXIT_SUCCESS;
	if (status)
		return complain("%s", err.text);
	if (!renews || needs_renewal(&front))
		status = enable_front(options, &front, &showing);
	if (status != EXIT_SUCCESS && was_anothers && front.is_ours)
		complain("another installation had enabled the cache; to have its front back, run "
			 "its 'enable'");
	if (status == EXIT_SUCCESS && !(options->given & OPTION(DRY_RUN))) {
		if (front_is_here(&front))
			finish_here(options, &front, &showing);
		else if (!renews)
			start_print_enabled(&showing, &front);
	}
	free(showing.trial.dtrace);
	return status;
}

/* The lock is all that there is of a run that has just begun, or was killed then. */
static bool has_traces(const struct front *front)
{
	auto_free char *lock = xasprintf("%s/" LOCK_NAME ".lock", front->conf_dir);

	return *front->conf_name || access(front->front_dir, F_OK) == 0 || access(lock, F_OK) == 0;
}

int verb_disable(const struct options *options)
{
	cleanup(unlock) struct lock lock = NO_LOCK;
	cleanup(front_free) struct front front = { 0 };
	struct error err;

	if (front_open(&front, root_of(options), &err))
		return complain("%s", err.text);
	if (!has_traces(&front))
		print_line("The cache is not enabled.");
	else if (options->given & OPTION(DRY_RUN))
		print_line("would remove " FRONT_DIR ", " CONF_DIR
			   "/%s and any link " DTCACHE_REAL_SONAME
			   " beside the system's libdtrace, and run ldconfig",
			   front.conf_name);
	else if (take_lock(&lock, &front, &err) || front_take_out(&front, OUT_DISABLED, &err))
		return complain("%s", err.text);
	else if (front.real_is_copy)
		return complain("the cache is disabled, but %s", front.why.text);
	else
		print_line("The cache is disabled, and DTrace is as it was.");
	return EXIT_SUCCESS;
}
