// SPDX-License-Identifier: MIT
#include "tools/check/loaded.h"

#include "cache/functions/symbols.h"

int name_list_add_loaded_modules(name_list *out, struct error *err)
{
	cleanup(module_symbols_free) struct module_symbols symbols = { 0 };
	const int ret = module_symbols_read(&symbols, err);

	/* A sandbox may hide the file, or give an empty one in its place. */
	if (ret == -ENOENT || ret == -EACCES || ret == -ERR_MALFORMED)
		return 0;
	for_each(module, &symbols.modules) {
		if (!ret && name_list_add(out, module->name))
			return fail_memory(err, KALLSYMS_PATH);
	}
	return ret;
}
