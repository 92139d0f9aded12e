// SPDX-License-Identifier: MIT
#include "libdtrace/adapter/handle.h"

#include <stdio.h>
#include <string.h>

#include "cache/source/modules_dep.h"
#include "libdtrace/adapter/own_ctf.h"
#include "libdtrace/lock.h"

static struct handle *handles;
__thread const ctf_dict_t *handle_first_created;

struct handle *handle_list(void)
{
	return handles;
}

struct handle *handle_add(struct dtrace_hdl *dtrace, const ctf_dict_t *c_dict)
{
	LOCK_SCOPE();
	static uint64_t last_serial;
	struct handle *handle = calloc(1, sizeof(*handle));

	if (handle) {
		*handle = (struct handle){
			.dtrace = dtrace, .serial = ++last_serial, .c_dict = c_dict, .next = handles
		};
		handles = handle;
	}
	return handle;
}

static void unlink_handle(const struct handle *handle)
{
	LOCK_SCOPE();
	struct handle **link = &handles;

	while (*link != handle)
		link = &(*link)->next;
	*link = handle->next;
}

void handle_remove(struct handle *handle)
{
	unlink_handle(handle);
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

static const ctf_dict_t *root_of(ctf_dict_t *dict)
{
	return dict && ctf_parent_dict(dict) ? ctf_parent_dict(dict) : dict;
}

struct handle *handle_of_dict(ctf_dict_t *dict)
{
	LOCK_SCOPE();

	for_each_handle(handle) {
		if (handle->parent && handle->parent == root_of(dict))
			return handle;
	}
	return NULL;
}

bool handle_serves(ctf_dict_t *dict)
{
	LOCK_SCOPE();
	const ctf_dict_t *root = root_of(dict);

	for_each_handle(handle) {
		if (root && handle->parent && (handle->parent == root || handle->c_dict == root))
			return true;
	}
	return false;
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

char *handle_module_tree(const struct handle *handle, char out[PATH_MAX])
{
	if (!handle->modpath)
		return modules_running_tree(out);
	snprintf(out, PATH_MAX, "%s", handle->modpath);
	return out;
}
