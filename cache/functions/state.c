// SPDX-License-Identifier: MIT
#include "cache/functions/state.h"

#include <fcntl.h>
#include <stdio.h>

#include "cache/base/bytes.h"
#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "cache/source/modules.h"
#include "cache/source/notes.h"

#define MODULES_PATH "/proc/modules"

/* A built-in module may have a directory in /sys/module too, but never this file. */
bool module_is_loaded(const char *module)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/sys/module/%s/initstate", module);
	return access(path, F_OK) == 0;
}

static int read_build_id(struct loaded_module *module, struct error *err)
{
	char path[PATH_MAX];
	auto_close int fd = -1;
	uint8_t note[256];
	struct stat st;
	ssize_t size;

	snprintf(path, sizeof(path), "/sys/module/%s/notes/.note.gnu.build-id", module->id.name);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0 && errno == ENOENT)
		return 0;
	if (fd < 0 || fstat(fd, &st))
		return fail_errno(err, "%s", path);
	size = read(fd, note, sizeof(note));
	if (size < 0)
		return fail_errno(err, "%s", path);
	notes_find_build_id(note, size, HOST_IS_BIG_ENDIAN, &module->id.build_id);
	module->inode = st.st_ino;
	return 0;
}

/* A line is "NAME SIZE USES USERS STATE ADDRESS", and the latest module comes first. */
int loaded_modules_read(loaded_module_list *out, struct error *err)
{
	auto_blob struct blob text = { 0 };
	int ret = file_load(MODULES_PATH, 16 * MIB, &text, err);

	/* A kernel that cannot load modules has no such file. */
	if (ret)
		return ret == -ENOENT ? 0 : ret;
	while (text.size) {
		struct loaded_module module = { 0 };
		const uint8_t *newline;
		char state[16];

		text.data[--text.size] = '\0';
		newline = memrchr(text.data, '\n', text.size);
		text.size = newline ? newline + 1 - text.data : 0;
		if (sscanf((const char *)text.data + text.size, "%63s %*s %*s %*s %15s",
			   module.id.name, state) != 2)
			return fail(err, ERR_MALFORMED, MODULES_PATH ": a line is not understood");
		module.is_live = strcmp(state, "Live") == 0;
		ret = module.is_live ? read_build_id(&module, err) : 0;
		if (ret)
			return ret;
		if (vector_push(out, module))
			return fail_memory(err, MODULES_PATH);
	}
	return 0;
}

/*
 * The count also moves where no module shows a change: before one is listed, and when its functions
 * for starting up are freed.
 */
static int read_modules_and_count(const struct kernel_list *list, struct kernel_state *out,
				  struct error *err)
{
	int ret = loaded_modules_read(&out->modules, err);

	if (ret)
		return ret;
	for_each(module, &out->modules) {
		if (!module->is_live)
			return fail(err, EAGAIN, "the module %s is being loaded or unloaded",
				    module->id.name);
		if (!module_name_is_valid(module->id.name))
			return fail(err, ERR_UNSUPPORTED,
				    "no piece can have the name of the module %s", module->id.name);
	}
	return kernel_list_count(list, &out->function_count, err);
}

int kernel_state_read(const struct kernel_list *list, struct module_symbols *symbols,
		      struct kernel_state *out, struct error *err)
{
	int ret = notes_running_build_id(&out->build_id, err);

	if (ret)
		return ret;
	if (!out->build_id.size)
		return fail(err, ENOENT, "the running kernel has no build-id");
	ret = read_modules_and_count(list, out, err);
	if (ret)
		return ret;
	if (out->modules.count && !module_symbols_are_current(symbols)) {
		module_symbols_free(symbols);
		ret = module_symbols_read(symbols, err);
		if (ret)
			return ret;
	}
	for_each(module, &out->modules)
		module->id.symbols = module_symbols_hash_of(symbols, module->id.name);
	return 0;
}

void kernel_state_free(struct kernel_state *state)
{
	vector_free(&state->modules);
}

int kernel_state_check_unchanged(const struct kernel_list *list, const struct kernel_state *state,
				 struct error *err)
{
	cleanup(kernel_state_free) struct kernel_state now = { 0 };
	int ret = read_modules_and_count(list, &now, err);
	bool same = now.function_count == state->function_count &&
		    now.modules.count == state->modules.count;

	if (ret)
		return ret;
	for (size_t i = 0; same && i < now.modules.count; i++) {
		const struct loaded_module *is = &now.modules.items[i];
		const struct loaded_module *was = &state->modules.items[i];

		same = is->inode == was->inode && strcmp(is->id.name, was->id.name) == 0;
	}
	return same ? 0 : fail(err, EAGAIN, "the modules changed while the list was read");
}
