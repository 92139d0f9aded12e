/* SPDX-License-Identifier: MIT */
/*
 * A kernel's own BTF, and the key that is made from it. Once loaded, threads may share it. Before
 * Linux 6.16 the running kernel's BTF cannot be mapped, and is read a page at a time.
 */
#pragma once

#include "cache/source/object.h"

struct vmlinux {
	char *path;
	bool running;
	object_reader *reader; /* for this file and for its modules; may be NULL */
	const struct object_visitor *module_visitor; /* may be NULL */
	char release[RELEASE_SIZE];		     /* empty if unknown */

	bool loaded;
	struct key key;
	struct blob btf; /* empty after vmlinux_drop_btf() */

	bool keeps_image;  /* set it before image_load() to get ->image */
	struct blob image; /* the unpacked kernel */
};

/* Reads the file and makes the key, once. */
int vmlinux_load(struct vmlinux *vmlinux, struct error *err);

/* Takes the BTF and the build-id of @object, as vmlinux_load() does. */
void vmlinux_adopt(struct vmlinux *vmlinux, struct btf_object *object);
void vmlinux_free(struct vmlinux *vmlinux);

/* Frees the running kernel's BTF, which can be read again. Any other file might be gone by then. */
void vmlinux_drop_btf(struct vmlinux *vmlinux);

/* Reads the BTF again. Fails unless it is still that of the key. */
int vmlinux_reread(const struct vmlinux *vmlinux, struct blob *out, struct error *err);

/* True for the kernel's own file in sysfs, which cannot change while a process lives. */
bool vmlinux_is_in_sysfs(const struct vmlinux *vmlinux);
