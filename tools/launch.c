// SPDX-License-Identifier: MIT
#include "tools/launch.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "cache/base/file.h"
#include "cache/store/switch.h"
#include "libdtrace/adapter/environment.h"

#define ADAPTER_NAME "dtrace-cache-adapter.so"
#define SELF "/proc/self/exe"
#define SBIN_DIRECTORIES "/usr/local/sbin:/usr/sbin:/sbin"

/* In a build directory it is beside the command. */
static void find_adapter(char path[PATH_MAX])
{
	char *slash = realpath(SELF, path) ? strrchr(path, '/') : NULL;

	if (slash)
		snprintf(slash, PATH_MAX - (slash - path), "/" ADAPTER_NAME);
	if (!slash || access(path, F_OK))
		snprintf(path, PATH_MAX, DTCACHE_LIBEXECDIR "/" ADAPTER_NAME);
}

/* Puts @item in front of the list in a variable, and records that for the adapter to undo. */
static int add_to(const char *record, const char *item)
{
	const char *name = record + strlen(ADDED_PREFIX);
	const char *old = getenv(name), *earlier = getenv(record);
	auto_free char *value = NULL;

	if (old && earlier && strstr(old, earlier))
		return 0;
	if (asprintf(&value, "%s%s%s", item, old ? ":" : "", old ?: "") < 0) {
		value = NULL;
		return -1;
	}
	if (setenv(name, value, 1))
		return -1;
	value[strlen(item) + !!old] = '\0';
	return setenv(record, value, 1);
}

/* Spaces divide LD_PRELOAD and cannot be escaped, but LD_LIBRARY_PATH may hold them. */
static int preload(char *path)
{
	if (!strchr(path, ' '))
		return add_to(ADDED_PREFIX "LD_PRELOAD", path);
	*strrchr(path, '/') = '\0';
	return add_to(ADDED_PREFIX "LD_LIBRARY_PATH", path) ?:
		       add_to(ADDED_PREFIX "LD_PRELOAD", ADAPTER_NAME);
}

int launch_prepare(const char *cache_dir, struct error *err)
{
	auto_free char *dir = cache_dir ? path_absolute(cache_dir) : NULL;
	char path[PATH_MAX];

	if (cache_is_off())
		return fail(err, ECANCELED, "DTRACE_CACHE turns the cache off");
	find_adapter(path);
	if (strpbrk(path, ":;$"))
		return fail(err, EINVAL,
			    "%s: the dynamic linker cannot preload a path with ':', ';' or '$'",
			    path);
	/* A preloaded library that lacks one of its own would keep the program from starting. */
	if (!dlopen(path, RTLD_LAZY | RTLD_LOCAL))
		return fail(err, ENOENT, "cannot load the adapter: %s", dlerror());
	if ((cache_dir && (!dir || setenv(EXEC_DIR_VARIABLE, dir, 1))) || preload(path))
		return fail_memory(err, path);
	return 0;
}

/* Another installation's link would only lead back here. */
static bool is_this_command(const char *path, const struct stat *st)
{
	char target[PATH_MAX];
	struct stat self;

	if (stat(SELF, &self) == 0 && self.st_dev == st->st_dev && self.st_ino == st->st_ino)
		return true;
	return realpath(path, target) && strcmp(basename(target), "dtrace-cache") == 0;
}

static char *search(const char *directories, bool *linked)
{
	for (const char *dir = directories; dir;
	     dir = strchr(dir, ':') ? strchr(dir, ':') + 1 : NULL) {
		int length = (int)strcspn(dir, ":");
		char path[PATH_MAX];
		struct stat st;

		snprintf(path, sizeof(path), "%.*s/dtrace", length ?: 1, length ? dir : ".");
		if (stat(path, &st) || !S_ISREG(st.st_mode) || access(path, X_OK))
			continue;
		if (!is_this_command(path, &st))
			return strdup(path);
		*linked = true;
	}
	return NULL;
}

char *launch_find_dtrace(bool *linked)
{
	bool unused;

	*linked = false;
	return search(getenv("PATH"), linked) ?: search(SBIN_DIRECTORIES, &unused);
}
