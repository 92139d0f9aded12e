// SPDX-License-Identifier: MIT
#include "libdtrace/adapter/next.h"

#include <dlfcn.h>

#include "cache/base/cleanup.h"

void *next_symbol(const char *name)
{
	static const char *const libraries[] = { "libdtrace.so.2", "libctf.so.0" };
	int saved = errno;
	void *symbol = dlsym(RTLD_NEXT, name);

	for (size_t i = 0; !symbol && i < ARRAY_SIZE(libraries); i++) {
		void *library = dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD);

		/* The reference is kept with the symbol, which callers remember. */
		if (library && !(symbol = dlsym(library, name)))
			dlclose(library);
	}
	while (dlerror())
		continue;
	errno = saved;
	return symbol;
}
