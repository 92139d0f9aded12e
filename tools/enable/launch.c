// SPDX-License-Identifier: MIT
#include "tools/enable/launch.h"

#include <dlfcn.h>
#include <stdio.h>

#include "cache/base/file.h"
#include "cache/base/loadable.h"
#include "cache/base/log.h"
#include "cache/base/text.h"
#include "libdtrace/adapter/protocol.h"
#include "tools/enable/runner.h"

/* Puts @item in front of the list in a variable, and records that for the adapter to undo. */
static void add_to(const char *record, const char *item)
{
	const char *name = record + strlen(ADDED_PREFIX);
	const char *old = getenv(name), *earlier = getenv(record);
	auto_free char *value = xasprintf("%s%s%s", item, old ? ":" : "", old ?: "");

	if (old && earlier && strstr(old, earlier))
		return;
	runner_set_variable(name, value);
	value[strlen(item) + !!old] = '\0';
	runner_set_variable(record, value);
}

/* Spaces divide LD_PRELOAD and cannot be escaped, but LD_LIBRARY_PATH may hold them. */
static void preload(char *adapter, const char *other)
{
	auto_free char *list = NULL;
	const char *second = adapter;

	if (strchr(adapter, ' ')) {
		second = ADAPTER_NAME;
		other = other ? basename(other) : NULL;
		*strrchr(adapter, '/') = '\0';
		add_to(ADDED_PREFIX "LD_LIBRARY_PATH", adapter);
	}
	list = xasprintf("%s%s%s", other ? other : "", other ? ":" : "", second);
	add_to(ADDED_PREFIX "LD_PRELOAD", list);
}

/* Beside this program in a build directory, or else where it is installed. */
static void find_library(const char *installed, char path[PATH_MAX])
{
	char *slash = realpath("/proc/self/exe", path) ? strrchr(path, '/') : NULL;

	if (slash)
		snprintf(slash, PATH_MAX - (slash - path), "/%s", basename(installed));
	if (!slash || access(path, F_OK))
		snprintf(path, PATH_MAX, "%s", installed);
}

/* Returns the loader's error, or "". */
static const char *try_loading(const char *path)
{
	return dlopen(path, RTLD_NOW | RTLD_LOCAL) ? "" : dlerror();
}

/*
 * A preloaded library with a missing dependency would keep the program from starting. It is tried
 * in a child, since its constructors are not meant for this process.
 */
static int check_loadable(const char *what, const char *path, struct error *err)
{
	char problem[sizeof(err->text)] = "it is damaged";
	int ret = loadable_check(path, err);

	if (!ret)
		ret = child_call(try_loading, path, problem, sizeof(problem), err);
	if (ret)
		return ret;
	return *problem ? fail(err, ENOENT, "cannot load the %s %s: %s", what, path, problem) : 0;
}

int launch_prepare(const char *cache_dir, const char *in_front, struct error *err)
{
	auto_free char *dir = cache_dir ? path_absolute(cache_dir) : NULL;
	char path[PATH_MAX], other[PATH_MAX];
	int ret;

	find_library(INSTALLED_ADAPTER, path);
	if (strpbrk(path, ":;$"))
		return fail(err, EINVAL,
			    "%s: the dynamic linker cannot preload a path with ':', ';' or '$'",
			    path);
	find_library(DTCACHE_LIBRARY, other);
	ret = loadable_check(other, err);
	if (!ret)
		ret = check_loadable("adapter", path, err);
	if (!ret && in_front) {
		find_library(in_front, other);
		ret = check_loadable("library", other, err);
	}
	if (ret)
		return ret;
	if (cache_dir && !dir)
		return fail_errno(err, "%s", cache_dir);
	if (dir)
		runner_set_variable(EXEC_DIR_VARIABLE, dir);
	/* Without that option, ASan aborts if any library is preloaded before its own. */
	add_to(ADDED_PREFIX "ASAN_OPTIONS", "verify_asan_link_order=0");
	preload(path, in_front ? other : NULL);
	return 0;
}

/* Any other program may be a wrapper, and start a DTrace that we can reach. */
static int check_reachable(const char *program, struct error *err)
{
	auto_free char *found = strcmp(program, "dtrace") == 0 ? runner_find_dtrace() : NULL;
	const char *path = found ?: program;
	const char *obstacle =
		strcmp(basename(path), "dtrace") == 0 ? runner_why_out_of_reach(path) : NULL;

	if (obstacle)
		return fail(err, ENOTSUP, "the adapter cannot reach %s: %s", path, obstacle);
	return 0;
}

int launch(const char *program, char **argv, bool with_cache, const char *cache_dir)
{
	char name[TEXT_ESCAPED_SIZE(PATH_MAX)];
	struct error err;
	int code;

	if (with_cache && (check_reachable(program, &err) || launch_prepare(cache_dir, NULL, &err)))
		log_debug(&default_log, "running without the cache: %s", err.text);
	execvp(program, argv);
	code = errno;
	fprintf(stderr, "dtrace-cache: %s: %s\n",
		text_escape(name, sizeof(name), program, TEXT_TERMINAL), strerror(code));
	return code == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}
