// SPDX-License-Identifier: MIT
#include "tools/launch/divert.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "cache/kernel/root.h"
#include "cache/store/publish.h"
#include "tools/launch/dpkg.h"
#include "tools/launch/programs.h"

#define MAX_STEPS 5
#define MAX_PROGRAM_SIZE (64 * MIB)

/* One of the places where a dtrace may be. */
struct spot {
	char dir[PATH_MAX], path[PATH_MAX + sizeof("/dtrace")];
	struct stat st; /* zeroed if nothing is there */
	bool ours;
};

struct system {
	const char *root;
	enum dpkg_state dpkg;
	struct spot packaged, diverted, local;
	struct blob launcher;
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

static int place_launcher(const struct system *system, const struct spot *spot, struct error *err)
{
	const struct iovec bytes = { system->launcher.data, system->launcher.size };
	int ret = directory_make(spot->dir, 0755, err);
	auto_close int dir = ret ? -1 : open(spot->dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	auto_close int fd = -1;

	if (dir < 0)
		return ret ?: fail_errno(err, "%s", spot->dir);
	fd = publish(dir, "dtrace", spot->path, &(struct file_contents){ &bytes, 1, 0755 }, err);
	return fd < 0 ? fd : 0;
}

static int remove_file(const struct spot *spot, struct error *err)
{
	return unlink(spot->path) && errno != ENOENT ?
		       fail_errno(err, "%s: cannot remove", spot->path) :
		       0;
}

static int place_packaged(const struct system *system, struct error *err)
{
	return place_launcher(system, &system->packaged, err);
}

static int place_local(const struct system *system, struct error *err)
{
	return place_launcher(system, &system->local, err);
}

static int remove_packaged(const struct system *system, struct error *err)
{
	return remove_file(&system->packaged, err);
}

static int remove_local(const struct system *system, struct error *err)
{
	return remove_file(&system->local, err);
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

static int remove_diverted(const struct system *system, struct error *err)
{
	return remove_file(&system->diverted, err);
}

static int link_diverted(const struct system *system, struct error *err)
{
	int ret = remove_diverted(system, err);

	if (!ret && link(system->packaged.path, system->diverted.path))
		return fail_errno(err, "%s: cannot link %s there", system->diverted.path,
				  system->packaged.path);
	return ret;
}

static int move_back(const struct system *system, struct error *err)
{
	if (rename(system->diverted.path, system->packaged.path))
		return fail_errno(err, "%s: cannot move %s there", system->packaged.path,
				  system->diverted.path);
	return 0;
}

static int add_diversion(const struct system *system, struct error *err)
{
	return dpkg_add_diversion(system->root, err);
}

static int remove_diversion(const struct system *system, struct error *err)
{
	return dpkg_remove_diversion(system->root, err);
}

static const struct step
	making_room = { "make " DIVERTED_DIR, make_room, remove_room },
	linking = { "link DTrace to " DIVERTED_DTRACE, link_diverted, remove_diverted },
	diverting = { "divert " PACKAGED_DTRACE " with dpkg", add_diversion, remove_diversion },
	placing = { "put the launcher at " PACKAGED_DTRACE, place_packaged, NULL },
	placing_locally = { "put the launcher at " LOCAL_DTRACE, place_local, NULL },
	undiverting = { "end dpkg's diversion of " PACKAGED_DTRACE, remove_diversion,
			add_diversion },
	restoring = { "move DTrace back to " PACKAGED_DTRACE, move_back, NULL },
	removing = { "remove the launcher at " PACKAGED_DTRACE, remove_packaged, NULL },
	removing_locally = { "remove the launcher at " LOCAL_DTRACE, remove_local, place_local },
	unlinking = { "remove " DIVERTED_DTRACE, remove_diverted, NULL },
	removing_room = { "remove " DIVERTED_DIR, remove_room, NULL };

static void add_if(struct steps *steps, bool needed, const struct step *step)
{
	if (needed)
		steps->list[steps->count++] = step;
}

/* Only the directories that exist can lead elsewhere. */
static void look_at(struct spot *spot, const char *root, const char *path)
{
	char inside[PATH_MAX];
	auto_free char *dir = NULL;
	size_t known = strrchr(path, '/') - path, end = known;

	for (;;) {
		snprintf(inside, sizeof(inside), "%.*s", (int)known, path);
		dir = root_resolve(root, inside);
		if (dir || !known)
			break;
		known = strrchr(inside, '/') - inside;
	}
	snprintf(spot->dir, sizeof(spot->dir), "%s%.*s", dir ?: root, (int)(end - known),
		 path + known);
	snprintf(spot->path, sizeof(spot->path), "%s/dtrace", spot->dir);
	if (lstat(spot->path, &spot->st))
		spot->st = (struct stat){ 0 };
	spot->ours = S_ISREG(spot->st.st_mode) && programs_is_ours(spot->path);
}

static int survey(struct system *system, const char *root, struct error *err)
{
	struct stat st;

	system->root = root;
	if (stat(root, &st))
		return fail_errno(err, "%s", root);
	look_at(&system->packaged, root, PACKAGED_DTRACE);
	look_at(&system->diverted, root, DIVERTED_DTRACE);
	look_at(&system->local, root, LOCAL_DTRACE);
	return dpkg_query(root, &system->dpkg, err);
}

static bool has_launcher(const struct system *system, const struct spot *spot)
{
	auto_blob struct blob bytes = { 0 };
	struct error unused;

	return spot->ours && file_load(spot->path, MAX_PROGRAM_SIZE, &bytes, &unused) == 0 &&
	       bytes.size == system->launcher.size &&
	       memcmp(bytes.data, system->launcher.data, bytes.size) == 0 &&
	       (spot->st.st_mode & 0777) == 0755;
}

static int take_steps(struct diversion *diversion, const struct system *system,
		      const struct steps *steps, struct error *err)
{
	struct error undoing;

	diversion->steps = steps->count;
	for (unsigned int i = 0; i < steps->count; i++) {
		int ret = diversion->dry_run ? 0 : steps->list[i]->run(system, err);

		if (!ret) {
			diversion->announce(diversion->dry_run, steps->list[i]->text);
			continue;
		}
		if (ret == -EACCES || ret == -EPERM)
			error_set(err, "%s; run this as root", err->text);
		while (i-- && steps->list[i]->undo) {
			if (steps->list[i]->undo(system, &undoing))
				return fail(err, -ret, "%s; and a step cannot be undone: %s",
					    err->text, undoing.text);
			if (!i)
				error_set(err, "%s; the steps before it are undone", err->text);
		}
		return ret;
	}
	return 0;
}

static const char *why_no_diversion(const struct system *system)
{
	if (system->dpkg == DPKG_ABSENT)
		return "this system has no dpkg to divert " PACKAGED_DTRACE;
	if (system->dpkg == DPKG_DIVERTED_BY_OTHER)
		return PACKAGED_DTRACE " is diverted by somebody else";
	return S_ISLNK(system->packaged.st.st_mode) ? PACKAGED_DTRACE " is a link" : NULL;
}

static void system_free(struct system *system)
{
	blob_free(&system->launcher);
}

static int load_launcher(struct system *system, struct error *err)
{
	char path[PATH_MAX];

	programs_find_own(LAUNCHER_NAME, path);
	if (!programs_is_ours(path))
		return fail(err, ENOENT, "%s: is missing or damaged: install dtrace-cache again",
			    path);
	return file_load(path, MAX_PROGRAM_SIZE, &system->launcher, err);
}

int divert_enable(struct diversion *diversion, struct error *err)
{
	cleanup(system_free) struct system system = { 0 };
	const struct spot *packaged = &system.packaged;
	int ret = survey(&system, diversion->root, err) ?: load_launcher(&system, err);
	const char *why_not = why_no_diversion(&system);
	struct steps steps = { 0 };

	if (ret)
		return ret;
	if (!why_not) {
		add_if(&steps, access(system.diverted.dir, F_OK), &making_room);
		add_if(&steps, packaged->st.st_mode && !packaged->ours, &linking);
		add_if(&steps, system.dpkg == DPKG_NOT_DIVERTED, &diverting);
		add_if(&steps, !has_launcher(&system, packaged), &placing);
	} else if (!programs_is_ours(packaged->path)) {
		if (system.local.st.st_mode && !programs_is_ours(system.local.path))
			return fail(err, EEXIST,
				    "%s, and %s is another program: put " DTCACHE_LIBEXECDIR
				    "/bin first on PATH instead",
				    why_not, system.local.path);
		error_set(&diversion->only_by_name, "%s", why_not);
		add_if(&steps,
		       !S_ISLNK(system.local.st.st_mode) && !has_launcher(&system, &system.local),
		       &placing_locally);
	}
	return take_steps(diversion, &system, &steps, err);
}

int divert_disable(struct diversion *diversion, struct error *err)
{
	cleanup(system_free) struct system system = { 0 };
	const struct spot *packaged = &system.packaged, *diverted = &system.diverted;
	int ret = survey(&system, diversion->root, err);
	bool vacant = !packaged->st.st_mode || packaged->ours;
	struct steps steps = { 0 };

	if (!ret && system.local.ours)
		ret = file_load(system.local.path, MAX_PROGRAM_SIZE, &system.launcher, err);
	if (ret)
		return ret;
	add_if(&steps, system.local.ours, &removing_locally);
	add_if(&steps, system.dpkg == DPKG_DIVERTED_BY_US, &undiverting);
	if (diverted->st.st_mode) {
		add_if(&steps, vacant, &restoring);
		add_if(&steps, !vacant && packaged->st.st_ino == diverted->st.st_ino, &unlinking);
	} else {
		add_if(&steps, packaged->ours && system.dpkg != DPKG_DIVERTED_BY_OTHER, &removing);
	}
	add_if(&steps, access(diverted->dir, F_OK) == 0, &removing_room);
	return take_steps(diversion, &system, &steps, err);
}
