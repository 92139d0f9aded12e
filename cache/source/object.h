/* SPDX-License-Identifier: MIT */
/* The BTF in one file, which is raw BTF or an ELF object: a vmlinux or a module. */
#pragma once

#include "cache/base/blob.h"
#include "cache/base/error.h"
#include "cache/source/key.h"

#define MODULE_NAME_SIZE 64

struct Elf;
struct btf_object;

/* A callback that gets each ELF file while it is still open, after its btf_object is filled. */
struct object_visitor {
	void (*visit)(void *arg, struct Elf *elf, const struct btf_object *object,
		      const char *path);
	void *arg;
};

struct btf_object {
	const struct object_visitor *visitor; /* the caller may set it before loading */
	struct blob btf;
	struct blob distilled_base; /* .BTF.base, of a module built out of tree */
	struct build_id build_id;
	char module_name[MODULE_NAME_SIZE]; /* from .modinfo; empty if it has none */
	char release[RELEASE_SIZE];	    /* that a module was built for; likewise */
};

/*
 * Reads a file that is neither BTF nor ELF. The command brings one that knows compressed files,
 * so that the library need not load the decompressors.
 */
typedef int object_reader(struct blob *bytes, const char *path, struct btf_object *out,
			  struct error *err);

/*
 * An ELF file without BTF is -ERR_NO_BTF, and one of our entries is -ERR_IS_ENTRY. Whether raw
 * bytes are BTF is left to the converter.
 */
int object_load(const char *path, object_reader *other, struct btf_object *out, struct error *err);
int object_from_elf(const struct blob *bytes, const char *path, struct btf_object *out,
		    struct error *err);
/* Fails if @bytes are of a well-known format that holds no BTF as it is, and says which. */
int object_check_container(const struct blob *bytes, const char *path, struct error *err);

bool object_is_elf(const uint8_t *data, size_t size);
void object_free(struct btf_object *object);
