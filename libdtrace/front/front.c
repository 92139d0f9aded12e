// SPDX-License-Identifier: MIT
/*
 * The front, which the loader takes for libdtrace. It needs the real one under a second name, which
 * the loader finds through the links of tools/enable/links.h. It passes a few calls on to the
 * adapter if that can be loaded, and otherwise straight to libdtrace. Of other libraries it needs
 * only libc: the loader would stop the program for one that is missing.
 */
#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>

#include "cache/base/cleanup.h"
#include "cache/base/loadable.h"
#include "cache/base/log.h"
#include "cache/base/once.h"
#include "cache/base/quantity.h"
#include "libdtrace/adapter/exports.h"
#include "libdtrace/adapter/protocol.h"

#define KNOWN_VERSION "LIBDTRACE_1.0"

static const char *const names[] = { "dtrace_open",
				     "dtrace_vopen",
				     "dtrace_setopt",
				     "dtrace_setoptenv",
				     "dtrace_program_strcompile",
				     "dtrace_program_fcompile",
				     "dtrace_close" };
static void *targets[ARRAY_SIZE(names)];
static bool has_changed_calls;

/* Later on, RTLD_NEXT finds nothing if the plug-in that brought us has been unloaded. */
__attribute__((constructor)) static void find_libdtrace(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		void *known = dlvsym(RTLD_NEXT, names[i], KNOWN_VERSION);
		void *newest = dlsym(RTLD_NEXT, names[i]);

		targets[i] = known ? known : newest;
		has_changed_calls |= known != newest;
	}
	dlerror();
}

static void *open_library(const char *path, struct error *err)
{
	void *library;

	if (loadable_check(path, err))
		return NULL;
	library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	if (!library)
		error_set(err, "%s", dlerror());
	return library;
}

static int is_adapter(struct dl_phdr_info *info, size_t size, void *unused)
{
	return strcmp(basename(info->dlpi_name), ADAPTER_NAME) == 0;
}

/*
 * An adapter that `exec` has preloaded may be of another installation. Ours gets its library by its
 * path, so that the loader searches for nothing, and takes the very file that was checked.
 */
static void *open_adapter(struct error *err)
{
	void *preloaded = NULL;

	if (dl_iterate_phdr(is_adapter, NULL))
		preloaded = dlopen(ADAPTER_NAME, RTLD_NOW | RTLD_NOLOAD);
	if (preloaded)
		return preloaded;
	return open_library(DTCACHE_LIBRARY, err) ? open_library(INSTALLED_ADAPTER, err) : NULL;
}

/* Returns why the adapter is not used, or NULL. The configuration file is left to the adapter. */
static const char *load_adapter(struct error *err)
{
	const char *setting = secure_getenv("DTRACE_CACHE");
	void *adapter, *found[ARRAY_SIZE(names)];
	bool on;

	if (setting && quantity_parse_switch(setting, &on) && !on)
		return "DTRACE_CACHE turns it off";
	if (getauxval(AT_SECURE))
		return "the program is set-user-ID or set-group-ID";
	if (has_changed_calls)
		return "this libdtrace has another version of a function that the adapter takes "
		       "over";
	adapter = open_adapter(err);
	if (!adapter)
		return err->text;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		found[i] = dlsym(adapter, names[i]);
		if (!found[i])
			return dlerror();
	}
	memcpy(targets, found, sizeof(targets));
	return NULL;
}

static void choose_targets(void)
{
	const int saved = errno;
	struct error err;
	const char *why_not = load_adapter(&err);

	if (why_not)
		log_debug(&default_log, "running without the cache: %s", why_not);
	dlerror();
	errno = saved;
}

static void *target_of(const char *name)
{
	static struct once once;
	size_t i = 0;

	once_run(&once, choose_targets);
	while (strcmp(names[i], name) != 0)
		i++;
	return targets[i];
}

#define TARGET(name) ((__typeof__(name) *)target_of(#name))

struct dtrace_hdl *dtrace_open(int version, int flags, int *error)
{
	return TARGET(dtrace_open)(version, flags, error);
}

struct dtrace_hdl *dtrace_vopen(int version, int flags, int *error,
				const struct dtrace_vector *vector, void *arg)
{
	return TARGET(dtrace_vopen)(version, flags, error, vector, arg);
}

int dtrace_setopt(struct dtrace_hdl *dtrace, const char *option, const char *value)
{
	return TARGET(dtrace_setopt)(dtrace, option, value);
}

void dtrace_setoptenv(struct dtrace_hdl *dtrace, const char *prefix)
{
	TARGET(dtrace_setoptenv)(dtrace, prefix);
}

void *dtrace_program_strcompile(struct dtrace_hdl *dtrace, const char *text, int last_field,
				unsigned int flags, int argc, char *const *argv)
{
	return TARGET(dtrace_program_strcompile)(dtrace, text, last_field, flags, argc, argv);
}

void *dtrace_program_fcompile(struct dtrace_hdl *dtrace, FILE *file, unsigned int flags, int argc,
			      char *const *argv)
{
	return TARGET(dtrace_program_fcompile)(dtrace, file, flags, argc, argv);
}

void dtrace_close(struct dtrace_hdl *dtrace)
{
	TARGET(dtrace_close)(dtrace);
}
