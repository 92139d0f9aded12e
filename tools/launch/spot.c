// SPDX-License-Identifier: MIT
#include "tools/launch/spot.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "cache/base/file.h"
#include "cache/kernel/root.h"
#include "cache/store/claim.h"
#include "cache/store/files.h"
#include "cache/store/publish.h"
#include "tools/launch/programs.h"

static bool is_launcher(const char *path)
{
	struct stat st;

	return lstat(path, &st) == 0 && S_ISREG(st.st_mode) && programs_is_ours(path);
}

void spot_look(struct spot *spot, const char *root, const char *path)
{
	char inside[PATH_MAX];
	auto_free char *dir = NULL;
	size_t known = strrchr(path, '/') - path, end = known;

	/* Only the directories that exist can be links that lead elsewhere. */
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
	snprintf(spot->aside, sizeof(spot->aside), "%s/" SPOT_ASIDE_NAME, spot->dir);
	if (lstat(spot->path, &spot->st))
		spot->st = (struct stat){ 0 };
	spot->ours = is_launcher(spot->path);
}

static bool have_same_bytes(const char *path, const char *other)
{
	auto_blob struct blob left = { 0 }, right = { 0 };
	struct error unused;
	struct stat a, b;

	if (lstat(path, &a) || lstat(other, &b))
		return false;
	if (a.st_dev == b.st_dev && a.st_ino == b.st_ino)
		return true;
	return S_ISREG(a.st_mode) && S_ISREG(b.st_mode) &&
	       file_load(path, PROGRAM_SIZE_LIMIT, &left, &unused) == 0 &&
	       file_load(other, PROGRAM_SIZE_LIMIT, &right, &unused) == 0 &&
	       left.size == right.size &&
	       (!left.size || memcmp(left.data, right.data, left.size) == 0);
}

bool spot_has_twin(const struct spot *spot, const struct spot *twin)
{
	return have_same_bytes(spot->path, twin->path);
}

static bool may_go(const char *path, const struct spot *twin)
{
	return is_launcher(path) || (twin && have_same_bytes(path, twin->path));
}

static int remove_aside(const struct spot *spot, struct error *err)
{
	if (unlink(spot->aside) && errno != ENOENT)
		return fail_errno(err, "%s: cannot remove", spot->aside);
	return 0;
}

static int fail_changed(const struct spot *spot, struct error *err)
{
	return fail(err, EEXIST, "%s: another program has just been put there, and is kept",
		    spot->path);
}

static int move(const char *from, const char *to, unsigned int flags)
{
	return renameat2(AT_FDCWD, from, AT_FDCWD, to, flags);
}

/* Moves the file that waits aside into the place. */
static int swap_in(const struct spot *spot, const struct spot *twin, struct error *err)
{
	struct stat st;

	if (move(spot->aside, spot->path, RENAME_NOREPLACE) == 0)
		return 0;
	if (lstat(spot->path, &st) == 0 && !may_go(spot->path, twin))
		return fail_changed(spot, err);
	if (move(spot->aside, spot->path, RENAME_EXCHANGE)) {
		/* NFS knows neither flag, so there the look that we have just taken must do. */
		if (errno == EINVAL && rename(spot->aside, spot->path) == 0)
			return 0;
		return fail_errno(err, "%s: cannot put the file in place", spot->path);
	}
	if (may_go(spot->aside, twin))
		return remove_aside(spot, err);
	if (move(spot->aside, spot->path, RENAME_EXCHANGE))
		return fail_errno(err, "%s: cannot move %s back there", spot->path, spot->aside);
	return fail_changed(spot, err);
}

/* @source is where the file that waits aside has come from, if it is no launcher. */
static int swap_in_or_withdraw(const struct spot *spot, const struct spot *twin,
			       const struct spot *source, struct error *err)
{
	int ret = swap_in(spot, twin, err);

	if (ret && may_go(spot->aside, source))
		unlink(spot->aside);
	return ret;
}

int spot_write(const struct spot *spot, const struct blob *program, const struct spot *twin,
	       struct error *err)
{
	const struct iovec bytes = { program->data, program->size };
	auto_close int dir = open(spot->dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC), fd = -1;

	if (dir < 0)
		return fail_errno(err, "%s", spot->dir);
	fd = publish(dir, SPOT_ASIDE_NAME, spot->path,
		     &(struct file_contents){ &bytes, 1, .mode = 0755 }, err);
	if (fd < 0)
		return fd;
	/* A program that is open for writing cannot be run. */
	close_descriptor(&fd);
	return swap_in_or_withdraw(spot, twin, NULL, err);
}

int spot_link(const struct spot *spot, const struct spot *from, struct error *err)
{
	if (link(from->path, spot->aside))
		return fail_errno(err, "%s: cannot link %s there", spot->path, from->path);
	return swap_in_or_withdraw(spot, NULL, from, err);
}

int spot_clear(const struct spot *spot, const struct spot *twin, struct error *err)
{
	if (rename(spot->path, spot->aside))
		return errno == ENOENT ? 0 : fail_errno(err, "%s: cannot remove", spot->path);
	if (may_go(spot->aside, twin))
		return remove_aside(spot, err);
	/* Unlike rename(), link() replaces nothing. */
	if (link(spot->aside, spot->path))
		return fail_errno(err, "%s: cannot move %s back there", spot->path, spot->aside);
	return remove_aside(spot, err) ?:
					 fail(err, EEXIST,
					      "%s: is kept, since it is now the only copy of its program",
					      spot->path);
}

/* Lists what is aside, and launchers that were half written. Returns the open directory. */
static int list_leftovers(const struct spot *spot, stored_file_list *files)
{
	int dir = open(spot->dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct error unused;

	if (dir >= 0)
		store_list(&(struct store){ .path = (char *)spot->dir }, dir, SPOT_ASIDE_NAME,
			   files, &unused);
	return dir;
}

static bool is_half_written(const struct stored_file *file)
{
	return claim_suffix(file->name) == file->name + strlen(SPOT_ASIDE_NAME);
}

bool spot_is_untidy(const struct spot *spot)
{
	auto_vector stored_file_list files = { 0 };
	auto_close int dir = list_leftovers(spot, &files);

	for_each(file, &files) {
		if (is_half_written(file) || strcmp(file->name, SPOT_ASIDE_NAME) == 0)
			return true;
	}
	return false;
}

int spot_tidy(const struct spot *spot, const struct spot *twin, bool dry_run, struct error *err)
{
	auto_vector stored_file_list files = { 0 };
	auto_close int dir = list_leftovers(spot, &files);
	struct stat st;

	if (lstat(spot->aside, &st) == 0 && !may_go(spot->aside, spot) &&
	    !may_go(spot->aside, twin))
		return fail(err, EEXIST,
			    "%s: a run that was interrupted has left a program here that stands "
			    "nowhere else: move it away, and run this again",
			    spot->aside);
	if (dry_run)
		return 0;
	for_each(file, &files) {
		if (is_half_written(file))
			store_remove(dir, file, false);
	}
	return lstat(spot->aside, &st) ? 0 : remove_aside(spot, err);
}
