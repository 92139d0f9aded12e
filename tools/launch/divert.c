// SPDX-License-Identifier: MIT
#include "tools/launch/divert.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "cache/base/file.h"
#include "cache/kernel/root.h"
#include "cache/store/claim.h"
#include "tools/launch/dpkg.h"
#include "tools/launch/programs.h"
#include "tools/launch/spot.h"

#define MAX_STEPS 8
#define MAX_WAIT_SECONDS 60
#define LOCAL_BIN_DTRACE "/usr/local/bin/dtrace"

struct system {
	const char *root;
	bool enabling;
	enum dpkg_state dpkg;
	struct spot packaged, diverted, local;
	struct blob launcher;

	struct dpkg_lock dpkg_lock;
	int lock_dir;
	struct claim lock;
	int lock_result; /* matters only if something is to be changed */
	struct error why_not_locked;
};

typedef int action(const struct system *system, struct error *err);

struct step {
	const char *text;
	action *run;
	action *undo; /* NULL if the system is sound after it, whatever follows */
};

struct steps {
	const struct step *list[MAX_STEPS];
	unsigned int count;
};

static int place_packaged(const struct system *system, struct error *err)
{
	return spot_write(&system->packaged, &system->launcher, &system->diverted, err);
}

static int place_local(const struct system *system, struct error *err)
{
	return directory_make(system->local.dir, 0755, err) ?:
		       spot_write(&system->local, &system->launcher, NULL, err);
}

static int remove_packaged(const struct system *system, struct error *err)
{
	return spot_clear(&system->packaged, NULL, err);
}

static int remove_local(const struct system *system, struct error *err)
{
	return spot_clear(&system->local, NULL, err);
}

static int make_room(const struct system *system, struct error *err)
{
	return directory_make(system->diverted.dir, 0755, err);
}

/* It stays if anything else is in it. */
static int remove_room(const struct system *system, struct error *err)
{
	rmdir(system->diverted.dir);
	return 0;
}

static int link_diverted(const struct system *system, struct error *err)
{
	return spot_link(&system->diverted, &system->packaged, err);
}

static int remove_diverted(const struct system *system, struct error *err)
{
	return spot_clear(&system->diverted, &system->packaged, err);
}

static int link_back(const struct system *system, struct error *err)
{
	return spot_link(&system->packaged, &system->diverted, err);
}

static int add_diversion(const struct system *system, struct error *err)
{
	return dpkg_add_diversion(system->root, err);
}

static int remove_diversion(const struct system *system, struct error *err)
{
	return dpkg_remove_diversion(system->root, err);
}

static int tidy_spots(const struct system *system, bool dry_run, struct error *err)
{
	int ret = spot_tidy(&system->packaged, &system->diverted, dry_run, err);

	ret = ret ?: spot_tidy(&system->diverted, &system->packaged, dry_run, err);
	return ret ?: spot_tidy(&system->local, NULL, dry_run, err);
}

static int tidy(const struct system *system, struct error *err)
{
	return tidy_spots(system, false, err);
}

static const struct step
	tidying = { "remove what an interrupted run has left", tidy, NULL },
	making_room = { "make " DIVERTED_DIR, make_room, remove_room },
	linking = { "link DTrace to " DIVERTED_DTRACE, link_diverted, remove_diverted },
	diverting = { "divert " PACKAGED_DTRACE " with dpkg", add_diversion, remove_diversion },
	placing = { "put the launcher at " PACKAGED_DTRACE, place_packaged, NULL },
	placing_first = { "put the launcher at " PACKAGED_DTRACE, place_packaged, remove_packaged },
	placing_locally = { "put the launcher at " LOCAL_DTRACE, place_local, NULL },
	undiverting = { "end dpkg's diversion of " PACKAGED_DTRACE, remove_diversion,
			add_diversion },
	restoring = { "put DTrace back at " PACKAGED_DTRACE, link_back, NULL },
	removing = { "remove the launcher at " PACKAGED_DTRACE, remove_packaged, NULL },
	removing_locally = { "remove the launcher at " LOCAL_DTRACE, remove_local, place_local },
	unlinking = { "remove " DIVERTED_DTRACE, remove_diverted, NULL },
	removing_room = { "remove " DIVERTED_DIR, remove_room, NULL };

static void add_if(struct steps *steps, bool needed, const struct step *step)
{
	if (needed)
		steps->list[steps->count++] = step;
}

static void look(struct system *system)
{
	spot_look(&system->packaged, system->root, PACKAGED_DTRACE);
	spot_look(&system->diverted, system->root, DIVERTED_DTRACE);
	spot_look(&system->local, system->root, LOCAL_DTRACE);
}

/* The lock lies beside the file that enable writes, since the rest of /usr may be read-only. */
static int lock(struct system *system, struct error *err)
{
	const char *dir = dpkg_is_there(system->root) ? system->packaged.dir : system->local.dir;
	int ret = system->enabling ? directory_make(dir, 0755, err) : 0, waited = 0;

	if (ret)
		return ret;
	system->lock_dir = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (system->lock_dir < 0)
		return fail_errno(err, "%s", dir);
	do {
		ret = claim_lock(&system->lock, system->lock_dir, "dtrace.dtrace-cache");
		waited += LOCK_WAIT_SECONDS;
	} while (ret == -ETIMEDOUT && waited < MAX_WAIT_SECONDS);
	if (ret == -ETIMEDOUT)
		return fail(err, ETIMEDOUT,
			    "%s/%s: another enable or disable has held this lock for %d seconds",
			    dir, system->lock.name, waited);
	/* If we are killed, a dpkg-divert of ours must hold the lock until it has ended too. */
	if (ret || fcntl(system->lock.fd, F_SETFD, 0))
		return fail_errno(err, "%s/%s", dir, system->lock.name);
	return 0;
}

static int check_state_is_known(const struct system *system, struct error *err)
{
	const struct spot *packaged = &system->packaged, *diverted = &system->diverted;

	if (!spot_is_foreign(packaged) || !spot_is_foreign(diverted) ||
	    spot_has_twin(packaged, diverted))
		return tidy_spots(system, true, err);
	/* The one to keep is the one that dpkg takes for its own. */
	if (system->dpkg == DPKG_DIVERTED_BY_US)
		return fail(err, EEXIST,
			    "%s is not our launcher, and the packaged DTrace is diverted to %s. "
			    "Nothing is changed: move the first away, and run this again",
			    packaged->path, diverted->path);
	return fail(err, EEXIST,
		    "%s is left from an earlier diversion, and differs from %s. Nothing is "
		    "changed: move the first away, and run this again",
		    diverted->path, packaged->path);
}

/* Takes the lock, finds out what is there, and plans to remove what a crash has left. */
static int survey(struct system *system, const struct diversion *diversion, struct steps *steps,
		  struct error *err)
{
	struct stat st;
	int ret;

	system->root = diversion->root;
	if (stat(system->root, &st))
		return fail_errno(err, "%s", system->root);
	look(system);
	if (!diversion->dry_run) {
		/* dpkg's comes first, as it does when dpkg runs us. */
		ret = dpkg_lock(&system->dpkg_lock, system->root, MAX_WAIT_SECONDS,
				&system->why_not_locked);
		system->lock_result = ret ?: lock(system, &system->why_not_locked);
		if (system->lock_result == -ETIMEDOUT)
			return fail(err, ETIMEDOUT, "%s", system->why_not_locked.text);
		look(system);
	}
	ret = dpkg_query(system->root, &system->dpkg, err) ?: check_state_is_known(system, err);
	add_if(steps,
	       spot_is_untidy(&system->packaged) || spot_is_untidy(&system->diverted) ||
		       spot_is_untidy(&system->local),
	       &tidying);
	return ret;
}

static void system_free(struct system *system)
{
	claim_release(&system->lock);
	close_descriptor(&system->lock_dir);
	dpkg_unlock(&system->dpkg_lock);
	blob_free(&system->launcher);
}

/* Undoes the first @count steps, as far as they need it, after the failure @code in @err. */
static int give_up(const struct system *system, const struct steps *steps, unsigned int count,
		   int code, struct error *err)
{
	struct error undoing;

	if (code == -EACCES || code == -EPERM)
		error_set(err, "%s; run this as root", err->text);
	while (count-- && steps->list[count]->undo) {
		if (steps->list[count]->undo(system, &undoing))
			return fail(err, -code, "%s; and a step cannot be undone: %s", err->text,
				    undoing.text);
		if (!count)
			error_set(err, "%s; the steps before it are undone", err->text);
	}
	return code;
}

static int take_steps(struct diversion *diversion, const struct system *system,
		      const struct steps *steps, struct error *err)
{
	diversion->steps = steps->count;
	if (steps->count && system->lock_result) {
		*err = system->why_not_locked;
		return give_up(system, steps, 0, system->lock_result, err);
	}
	for (unsigned int i = 0; i < steps->count; i++) {
		int ret = diversion->dry_run ? 0 : steps->list[i]->run(system, err);

		if (ret)
			return give_up(system, steps, i, ret, err);
		diversion->announce(diversion->dry_run, steps->list[i]->text);
	}
	return 0;
}

static bool has_launcher(const struct system *system, const struct spot *spot)
{
	auto_blob struct blob bytes = { 0 };
	struct error unused;

	return spot->ours && file_load(spot->path, PROGRAM_SIZE_LIMIT, &bytes, &unused) == 0 &&
	       bytes.size == system->launcher.size &&
	       memcmp(bytes.data, system->launcher.data, bytes.size) == 0 &&
	       (spot->st.st_mode & 0777) == 0755;
}

static const char *why_no_diversion(const struct system *system)
{
	if (system->dpkg == DPKG_ABSENT)
		return "this system has no dpkg to divert " PACKAGED_DTRACE;
	if (system->dpkg == DPKG_DIVERTED_BY_OTHER)
		return PACKAGED_DTRACE " is diverted by somebody else";
	if (S_ISLNK(system->packaged.st.st_mode))
		return PACKAGED_DTRACE " is a link";
	if (system->dpkg == DPKG_NOT_DIVERTED && !system->packaged.ours &&
	    programs_needs_its_path(system->packaged.path))
		return PACKAGED_DTRACE " finds its files by its own path, and cannot be moved";
	return NULL;
}

/* Another root gets the launcher that is installed in it, which is made for its libc. */
static int load_launcher(struct system *system, struct error *err)
{
	auto_free char *installed = NULL;
	char own[PATH_MAX];
	const char *path;

	if (strcmp(system->root, "/") != 0)
		installed = root_resolve(system->root, DTCACHE_LIBEXECDIR "/" LAUNCHER_NAME);
	programs_find_own(LAUNCHER_NAME, own);
	path = installed ?: own;
	if (!programs_is_ours(path))
		return fail(err, ENOENT, "%s: is missing or damaged: install dtrace-cache again",
			    path);
	return file_load(path, PROGRAM_SIZE_LIMIT, &system->launcher, err);
}

static int plan_diverting(const struct system *system, struct steps *steps, struct error *err)
{
	const struct spot *packaged = &system->packaged, *diverted = &system->diverted;
	const bool must_link = spot_is_foreign(packaged) && !spot_is_foreign(diverted);

	if (spot_is_foreign(packaged) && !S_ISREG(packaged->st.st_mode))
		return fail(err, EEXIST, "%s: is not a program, so nothing is changed",
			    packaged->path);
	/* Where DTrace's package belongs, the next installation of it would overwrite this one. */
	if (must_link && system->dpkg == DPKG_DIVERTED_BY_US)
		return fail(err, EEXIST,
			    "%s: another program has taken the place of our launcher. Nothing is "
			    "changed: move it away, or run 'dtrace-cache disable' to keep it",
			    packaged->path);
	add_if(steps, access(diverted->dir, F_OK), &making_room);
	add_if(steps, must_link, &linking);
	/* With the place diverted and empty, a DTrace that came next could not be started. */
	add_if(steps, !packaged->st.st_mode, &placing_first);
	add_if(steps, system->dpkg == DPKG_NOT_DIVERTED, &diverting);
	add_if(steps, packaged->st.st_mode && !has_launcher(system, packaged), &placing);
	return 0;
}

static int plan_by_name(const struct system *system, const char *why, struct steps *steps,
			struct error *err)
{
	const struct spot *local = &system->local;

	if (local->st.st_mode && !programs_is_ours(local->path))
		return fail(err, EEXIST,
			    "%s, and %s is another program: put " DTCACHE_LIBEXECDIR
			    "/bin first on PATH instead",
			    why, local->path);
	add_if(steps, !S_ISLNK(local->st.st_mode) && !has_launcher(system, local),
	       &placing_locally);
	return 0;
}

static const char *find_shadowing(const char *root)
{
	static const char *const paths[] = { LOCAL_DTRACE, LOCAL_BIN_DTRACE };

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		auto_free char *path = root_resolve(root, paths[i]);
		auto_free char *packaged = root_resolve(root, PACKAGED_DTRACE);

		if (path && !(packaged && strcmp(path, packaged) == 0))
			return programs_is_ours(path) ? NULL : paths[i];
	}
	return NULL;
}

int divert_enable(struct diversion *diversion, struct error *err)
{
	cleanup(system_free) struct system system = { .enabling = true,
						      .lock_dir = -1,
						      .lock = CLAIM_NONE };
	struct steps steps = { 0 };
	int ret = survey(&system, diversion, &steps, err) ?: load_launcher(&system, err);
	const char *why_not = why_no_diversion(&system);

	if (ret)
		return ret;
	if (!why_not) {
		ret = plan_diverting(&system, &steps, err);
		diversion->shadowed_by = find_shadowing(system.root);
		diversion->dtrace_is_absent =
			!spot_is_foreign(&system.packaged) && !spot_is_foreign(&system.diverted);
	} else if (!programs_is_ours(system.packaged.path)) {
		ret = plan_by_name(&system, why_not, &steps, err);
		error_set(&diversion->only_by_name, "%s", why_not);
	}
	return ret ?: take_steps(diversion, &system, &steps, err);
}

int divert_disable(struct diversion *diversion, struct error *err)
{
	cleanup(system_free) struct system system = { .lock_dir = -1, .lock = CLAIM_NONE };
	const struct spot *packaged = &system.packaged, *diverted = &system.diverted;
	struct steps steps = { 0 };
	int ret = survey(&system, diversion, &steps, err);

	if (!ret && system.local.ours)
		ret = file_load(system.local.path, PROGRAM_SIZE_LIMIT, &system.launcher, err);
	if (ret)
		return ret;
	diversion->had_local_launcher = system.local.ours;
	add_if(&steps, system.local.ours, &removing_locally);
	add_if(&steps, system.dpkg == DPKG_DIVERTED_BY_US, &undiverting);
	if (spot_is_foreign(diverted))
		add_if(&steps, !spot_is_foreign(packaged), &restoring);
	else
		add_if(&steps, packaged->ours && system.dpkg != DPKG_DIVERTED_BY_OTHER, &removing);
	diversion->launcher_is_left = programs_is_ours(packaged->path) &&
				      !spot_is_foreign(diverted) &&
				      (!packaged->ours || system.dpkg == DPKG_DIVERTED_BY_OTHER);
	add_if(&steps, diverted->st.st_mode, &unlinking);
	add_if(&steps, access(diverted->dir, F_OK) == 0, &removing_room);
	return take_steps(diversion, &system, &steps, err);
}
