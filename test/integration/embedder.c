// SPDX-License-Identifier: MIT
/*
 * Compiles the D program that is its argument. It takes libdtrace's functions from dlopen() and
 * dlsym() if BY_DLOPEN is defined, and is linked with libdtrace if not.
 */
#include <dlfcn.h>
#include <dtrace.h>

#ifdef BY_DLOPEN
#define CALL(name) ((__typeof__(name) *)dlsym(library, #name))
#else
#define CALL(name) name
#endif

int main(int argc, char **argv)
{
	dtrace_hdl_t *dtrace;
	int error;
#ifdef BY_DLOPEN
	void *library = dlopen("libdtrace.so.2", RTLD_LAZY | RTLD_LOCAL);

	/* Some programs first only look whether it is there. */
	if (!library || dlclose(library)) {
		fprintf(stderr, "%s\n", dlerror());
		return 2;
	}
	library = dlopen("libdtrace.so.2", RTLD_LAZY | RTLD_LOCAL);
#endif

	dtrace = CALL(dtrace_open)(DTRACE_VERSION, 0, &error);
	if (argc != 2 || !dtrace || CALL(dtrace_init)(dtrace))
		return 2;
	if (CALL(dtrace_program_strcompile)(dtrace, argv[1], DTRACE_PROBESPEC_NAME, 0, 0, NULL))
		return 0;
	fprintf(stderr, "%s\n", CALL(dtrace_errmsg)(dtrace, CALL(dtrace_errno)(dtrace)));
	return 1;
}
