// SPDX-License-Identifier: MIT
#include "libdtrace/adapter/real.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>

struct real real;

/*
 * No search of symbols leads to libdtrace if a plug-in has brought it, or if the relay has loaded
 * us. The front has the same name, but comes after it.
 */
static int take_if_named_so(struct dl_phdr_info *info, size_t size, void *path)
{
	if (strncmp(basename(info->dlpi_name), "libdtrace.so", strlen("libdtrace.so")) != 0)
		return 0;
	*(const char **)path = info->dlpi_name;
	return 1;
}

#define FIND(field, name) (real.field = (__typeof__(real.field))dlsym(library, name))

bool real_find(void)
{
	/* The next dtrace_open() may be the relay's. */
	const void *next = dlsym(RTLD_NEXT, "dtrace_object_info");
	const char *path = NULL;
	int saved = errno;
	void *library;
	Dl_info info;

	if (next && dladdr(next, &info))
		path = info.dli_fname;
	else
		dl_iterate_phdr(take_if_named_so, &path);
	library = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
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
