/* SPDX-License-Identifier: MIT */
/*
 * BTF to CTF. docs/format.md lists what each kind becomes. The converter does no I/O, does not
 * recurse, and its output depends on its input alone. Modules may be converted against one parent
 * on several threads.
 */
#pragma once

#include "cache/base/blob.h"
#include "cache/convert/names.h"

/* Raise this whenever the same BTF gives other bytes: stored entries are then replaced. */
#define CONVERTER_REVISION 1

/* DTrace's names for the parent dictionary and for the kernel proper. */
#define PARENT_NAME "shared_ctf"
#define VMLINUX_NAME "vmlinux"

struct conversion {
	struct blob dict;
	struct blob type_ids; /* vmlinux only: for each BTF id a little-endian CTF id, or 0 */
	uint32_t omitted_enumerators; /* those whose values CTF's 32 bits cannot hold */
};

/* What a module's conversion needs to know of vmlinux. */
struct parent_types {
	struct names names;
	const uint32_t *type_ids;
};

int convert_vmlinux(const struct parsed_btf *parsed, const char *file, struct conversion *out,
		    struct error *err);
int convert_module(const struct parsed_btf *parsed, const struct parent_types *parent,
		   const char *name, const char *file, struct conversion *out, struct error *err);
void conversion_free(struct conversion *conversion);
