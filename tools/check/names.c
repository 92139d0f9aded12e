// SPDX-License-Identifier: MIT
#include "tools/check/names.h"

#include <string.h>

#include "cache/functions/symbols.h"

void name_list_free(name_list *names)
{
	for_each(name, names)
		free(*name);
	vector_free(names);
}

bool name_list_has(const name_list *names, const char *name)
{
	for_each(known, names) {
		if (strcmp(*known, name) == 0)
			return true;
	}
	return false;
}

int name_list_add(name_list *names, const char *name)
{
	auto_free char *copy = NULL;

	if (name_list_has(names, name))
		return 0;
	copy = strdup(name);
	if (!copy || vector_push(names, copy))
		return -ENOMEM;
	copy = NULL;
	return 0;
}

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
