// SPDX-License-Identifier: MIT
#include "libdtrace/hook/real.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>

struct real real;

static int take_if_named_so(struct dl_phdr_info *info, size_t size, void *path)
{
	if (strncmp(basename(info->dlpi_name), "libdtrace.so", strlen("libdtrace.so")) != 0)
		return 0;
	*(const char **)path = info->dlpi_name;
	return 1;
}

/* Returns the address of a function that only libdtrace has, and not the front; or NULL. */
static const void *find_inside(void)
{
	const void *next = dlsym(RTLD_NEXT, "dtrace_object_info");
	const char *path = NULL;
	void *library;

	/* It is not among the global symbols if a plug-in has brought it, or the front us. */
	if (next || !dl_iterate_phdr(take_if_named_so, &path))
		return next;
	/* A binding for some language may have a file of such a name too. */
	library = dlopen("libdtrace.so.2", RTLD_LAZY | RTLD_NOLOAD);
	if (!library)
		library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
	return library ? dlsym(library, "dtrace_object_info") : NULL;
}

#define FIND(field, name) (real.field = (__typeof__(real.field))dlsym(library, name))

bool real_find(void)
{
	const int saved = errno;
	const void *inside = find_inside();
	void *library = NULL;
	Dl_info info;

	if (inside && dladdr(inside, &info))
		library = dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
	if (library) {
		FIND(open, "dtrace_open");
		FIND(vopen, "dtrace_vopen");
		FIND(setopt, "dtrace_setopt");
		FIND(setoptenv, "dtrace_setoptenv");
		FIND(close, "dtrace_close");
		FIND(object_info, "dtrace_object_info");
		FIND(object_iter, "dtrace_object_iter");
		FIND(lookup_by_type, "dtrace_lookup_by_type");
		FIND(lookup_by_name, "dtrace_lookup_by_name");
		FIND(xstr2desc, "dtrace_xstr2desc");
		FIND(stmt_add, "dtrace_stmt_add");
		FIND(probe_iter, "dtrace_probe_iter");
		FIND(program_strcompile, "dtrace_program_strcompile");
		FIND(program_fcompile, "dtrace_program_fcompile");
		FIND(ctf_arc_open, "ctf_arc_open");
	}
	while (dlerror())
		continue;
	errno = saved;
	return real.open;
}
