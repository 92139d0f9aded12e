/* SPDX-License-Identifier: MIT */
/*
 * Where BTF comes from: the running kernel, a file, or a directory like /sys/kernel/btf. The
 * command makes sources of kernel images too (cache/kernel/).
 *
 * Opening a source reads nothing. source_load() reads vmlinux and makes the key. Modules are
 * listed when first asked for, so that a lookup in vmlinux does not pay for thousands of them.
 */
#pragma once

#include "cache/source/modules.h"
#include "cache/source/object.h"

#define RUNNING_BTF_DIR "/sys/kernel/btf"

struct source {
	char *vmlinux_path;
	char *module_dir; /* NULL if there are no modules, or if their list is fixed */
	bool running;
	object_reader *reader;
	char release[RELEASE_SIZE]; /* empty if unknown */

	bool loaded;
	struct key key;
	struct blob btf;

	bool listed;
	struct module_list modules;
};

/* @path is NULL for the running kernel. */
int source_open(struct source *source, const char *path, struct error *err);
void source_free(struct source *source);

int source_load(struct source *source, struct error *err);

/* Takes the BTF and the build-id of @vmlinux, as source_load() does. */
void source_adopt(struct source *source, struct btf_object *vmlinux);

/* True if vmlinux is the kernel's own file in sysfs, which cannot change while a process lives. */
bool source_is_sysfs(const struct source *source);

int source_list_modules(struct source *source, struct error *err);
void source_forget_modules(struct source *source);

/*
 * Reads the module @name as it is now, and sets @path to its file, which the caller frees. A
 * module that is not there, or goes while it is read, is -ENOENT.
 */
int source_load_module(struct source *source, const char *name, struct btf_object *out, char **path,
		       struct error *err);
int source_load_module_file(const struct source *source, const char *path, struct btf_object *out,
			    struct error *err);
