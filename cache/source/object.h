/* SPDX-License-Identifier: MIT */
/* The BTF in one file, which is raw BTF or an ELF object: a vmlinux or a module. */
#pragma once

#include "cache/base/blob.h"
#include "cache/base/error.h"
#include "cache/entry/key.h"

struct btf_object {
	struct blob btf;
	struct blob distilled_base; /* .BTF.base, of a module built out of tree */
	struct build_id build_id;
};

/*
 * Reads a file that is neither BTF nor ELF. The command brings one that knows compressed files,
 * so that the library need not load the decompressors.
 */
typedef int object_reader(struct blob *bytes, const char *path, struct btf_object *out,
			  struct error *err);

/* An ELF file without BTF is -ENODATA. Whether raw bytes are BTF is left to the converter. */
int object_load(const char *path, object_reader *other, struct btf_object *out, struct error *err);
int object_from_elf(const struct blob *bytes, const char *path, struct btf_object *out,
		    struct error *err);
bool object_is_elf(const uint8_t *data, size_t size);
void object_free(struct btf_object *object);

/* Tells one module's BTF from another. */
struct hash object_hash(const struct btf_object *object);
