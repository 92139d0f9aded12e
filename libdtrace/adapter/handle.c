// SPDX-License-Identifier: MIT
#include "libdtrace/adapter/handle.h"

#include <stdio.h>
#include <string.h>

#include "cache/source/modules_dep.h"
#include "libdtrace/adapter/own_ctf.h"
#include "libdtrace/lock.h"

static struct handle *handles;

struct handle *handle_list(void)
{
	return handles;
}

struct handle *handle_add(struct dtrace_hdl *dtrace)
{
	LOCK_SCOPE();
	static uint64_t last_serial;
	struct handle *handle = calloc(1, sizeof(*handle));

	if (handle) {
		*handle = (struct handle){ .dtrace = dtrace,
					   .serial = ++last_serial,
					   .next = handles };
		handles = handle;
	}
	return handle;
}

void handle_remove(struct handle *handle)
{
	LOCK_SCOPE();
	struct handle **link = &handles;

	while (*link != handle)
		link = &(*link)->next;
	*link = handle->next;
	for_each(module, &handle->modules) {
		own_ctf_close(module->own);
		free(module->name);
	}
	vector_free(&handle->modules);
	dtcache_close(handle->session);
	dtcache_close(handle->ahead);
	free(handle->btfpath);
	free(handle->modpath);
	free(handle);
}

struct handle *handle_find(const struct dtrace_hdl *dtrace)
{
	LOCK_SCOPE();

	for_each_handle(handle) {
		if (dtrace && handle->dtrace == dtrace)
			return handle;
	}
	return NULL;
}

struct handle *handle_of_archive(const ctf_archive_t *archive)
{
	LOCK_SCOPE();

	for_each_handle(handle) {
		if ((const ctf_archive_t *)handle == archive)
			return handle;
	}
	return NULL;
}

struct handle *handle_of_dict(const ctf_dict_t *dict, const char **module)
{
	LOCK_SCOPE();

	for_each_handle(handle) {
		for_each(served, &handle->modules) {
			if (served->dict != dict || served->own)
				continue;
			if (module)
				*module = served->name;
			return handle;
		}
	}
	return NULL;
}

const struct served_module *handle_last_served(const struct handle *handle, const char *name)
{
	const struct served_module *last = NULL;

	for_each(served, &handle->modules) {
		if (strcmp(served->name, name) == 0)
			last = served;
	}
	return last;
}

bool handle_any_is_served(void)
{
	LOCK_SCOPE();

	for_each_handle(handle) {
		if (handle->parent)
			return true;
	}
	return false;
}

char *handle_module_tree(const struct handle *handle, char out[PATH_MAX])
{
	if (!handle->modpath)
		return modules_running_tree(out);
	snprintf(out, PATH_MAX, "%s", handle->modpath);
	return out;
}
