// SPDX-License-Identifier: MIT
#include "cache/store/store.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "cache/base/file.h"
#include "cache/store/freeze.h"

#define SYSTEM_STORE "/var/cache/dtrace"
#define PACKAGED_STORE "/usr/lib/dtrace-cache"
#define PREFIX_STORE DTCACHE_PREFIX "/lib/dtrace-cache"
#define CACHEDIR_TAG                                                                           \
	"Signature: 8a477f597d28d172789f06886806bc55\n# dtrace-cache makes these files again " \
	"when they are needed.\n"

static const char *absolute_from_environment(const char *name)
{
	const char *value = secure_getenv(name);

	return value && value[0] == '/' ? value : NULL;
}

/* Takes @path, which is NULL if memory ran out. */
static bool add(struct stores *stores, enum place place, char *path)
{
	if (!path)
		return false;
	for (size_t end = strlen(path); end > 1 && path[end - 1] == '/'; end--)
		path[end - 1] = '\0';
	/* The packagers' directory stays read-only when it is named as the store. */
	if (strcmp(path, PACKAGED_STORE) == 0 || strcmp(path, PREFIX_STORE) == 0)
		place = PLACE_PACKAGED;
	for (size_t i = 0; i < stores->count; i++) {
		if (strcmp(stores->list[i].path, path) == 0) {
			free(path);
			return true;
		}
	}
	stores->list[stores->count++] = (struct store){ path, place };
	return true;
}

static bool add_writable(struct stores *stores, const char *dir)
{
	const char *cache_home = absolute_from_environment("XDG_CACHE_HOME");
	const char *home = absolute_from_environment("HOME");

	if (dir && *dir)
		return add(stores, PLACE_NAMED, path_absolute(dir));
	if (!add(stores, PLACE_SYSTEM, strdup(SYSTEM_STORE)))
		return false;
	if (cache_home)
		return add(stores, PLACE_USER, path_join(cache_home, "dtrace"));
	return !home || add(stores, PLACE_USER, path_join(home, ".cache/dtrace"));
}

int stores_init(struct stores *stores, const char *dir, struct error *err)
{
	*stores = (struct stores){ 0 };
	if (!dir)
		dir = secure_getenv("DTRACE_CACHE_DIR");
	if (add_writable(stores, dir) && add(stores, PLACE_PACKAGED, strdup(PACKAGED_STORE)) &&
	    add(stores, PLACE_PACKAGED, strdup(PREFIX_STORE)))
		return 0;
	stores_free(stores);
	return fail_memory(err, "the list of stores");
}

void stores_free(struct stores *stores)
{
	while (stores->count)
		free(stores->list[--stores->count].path);
}

const char *place_name(enum place place)
{
	static const char *const names[] = { "named", "system", "user", "packaged" };

	return names[place];
}

int store_open(const struct store *store, struct error *err)
{
	int flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
	auto_close int dir = TEMP_FAILURE_RETRY(openat(AT_FDCWD, store->path, flags | O_NOFOLLOW));
	struct stat st;

	/* An administrator may move the store and leave a link. Nobody else may. */
	if (dir < 0 && (errno == ELOOP || errno == ENOTDIR) && lstat(store->path, &st) == 0) {
		if (S_ISLNK(st.st_mode) && file_check_trust(&st, store->path, err))
			return -ERR_UNTRUSTED;
		dir = TEMP_FAILURE_RETRY(openat(AT_FDCWD, store->path, flags));
	}
	if (dir < 0 || fstat(dir, &st))
		return fail_errno(err, "%s", store->path);
	if (file_check_trust(&st, store->path, err))
		return -ERR_UNTRUSTED;
	return take_fd(dir);
}

/* Whether a missing store can be made: that is up to the nearest directory above it. */
static int check_can_create(const struct store *store, struct error *err)
{
	auto_free char *copy = strdup(store->path);
	char *above = copy;
	struct stat st;

	if (!copy)
		return fail_memory(err, store->path);
	do {
		above = dirname(above);
	} while (stat(above, &st) && errno == ENOENT && strlen(above) > 1);
	if (faccessat(AT_FDCWD, above, W_OK | X_OK, AT_EACCESS) || stat(above, &st))
		return fail_errno(err, "%s: cannot be made in %s", store->path, above);
	/* With sudo, HOME may be another user's: leave nothing of root's there. */
	if (store->place == PLACE_USER && st.st_uid != geteuid() && st.st_uid != 0)
		return fail(err, ERR_UNTRUSTED, "%s: not made, because %s belongs to another user",
			    store->path, above);
	return 0;
}

/* Tells backup programs to skip the store. A failure is ignored. */
static void tag(int dir)
{
	static const char name[] = "CACHEDIR.TAG";
	struct iovec text = { CACHEDIR_TAG, strlen(CACHEDIR_TAG) };
	auto_close int fd = TEMP_FAILURE_RETRY(
		openat(dir, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644));

	if (fd >= 0 && (file_write(fd, &text, 1) || fchmod(fd, 0644) || close(take_fd(fd))))
		unlinkat(dir, name, 0);
}

/* Returns a descriptor, or -ENOENT for a store that is missing but can be made. */
static int open_for_writing(const struct store *store, bool *usable, struct error *err)
{
	auto_close int dir = store_open(store, err);

	*usable = false;
	if (dir == -ENOENT) {
		*usable = check_can_create(store, err) == 0;
		return -ENOENT;
	}
	if (dir >= 0 && faccessat(dir, ".", W_OK | X_OK, AT_EACCESS))
		return fail_errno(err, "%s: cannot be written", store->path);
	if (dir >= 0 && freeze_is_on(dir))
		return fail(err, EBUSY, "%s: its file system is frozen", store->path);
	*usable = dir >= 0;
	return take_fd(dir);
}

static int make(const struct store *store, struct error *err)
{
	int ret = directory_make(store->path, store->place == PLACE_USER ? 0700 : 0755, err);
	int dir;

	if (ret)
		return ret;
	dir = store_open(store, err);
	if (dir >= 0)
		tag(dir);
	return dir;
}

/* If no store can be written, @err gets the first store's reason, which is the one that helps. */
static int first_writable(const struct stores *stores, bool may_make, const struct store **store,
			  int *dir, struct error *err)
{
	int ret = fail(err, EROFS, "no writable store is in use");
	struct error later;

	for (size_t i = 0; i < stores->count && stores->list[i].place != PLACE_PACKAGED; i++) {
		bool usable;

		*store = &stores->list[i];
		*dir = open_for_writing(*store, &usable, i ? &later : err);
		if (usable && *dir < 0 && may_make) {
			*dir = make(*store, i ? &later : err);
			usable = *dir >= 0;
		}
		if (usable)
			return 0;
		if (!i)
			ret = *dir;
		/* The next store may be on the same file system, and not yet able to tell. */
		if (*dir == -EBUSY)
			break;
	}
	return ret;
}

int stores_open_writable(const struct stores *stores, const struct store **store, struct error *err)
{
	int dir = -1;
	int ret = first_writable(stores, true, store, &dir, err);

	if (ret)
		return ret;
	freeze_prepare(dir);
	return dir;
}

const struct store *stores_find_writable(const struct stores *stores, struct error *err)
{
	const struct store *store = NULL;
	auto_close int dir = -1;

	return first_writable(stores, false, &store, &dir, err) ? NULL : store;
}

const struct store *stores_find_owner(const struct stores *stores, const char *path)
{
	for (const struct store *store = stores->list; store < stores->list + stores->count;
	     store++) {
		size_t length = strlen(store->path);

		if (strncmp(path, store->path, length) == 0 && strrchr(path, '/') == path + length)
			return store;
	}
	return NULL;
}
