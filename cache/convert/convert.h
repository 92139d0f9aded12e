/* SPDX-License-Identifier: MIT */
/*
 * Parsed BTF to CTF. docs/format.md lists what each kind becomes. The converter does not recurse,
 * and its output depends on its input alone. Modules may be converted against one parent on several
 * threads.
 */
#pragma once

#include "cache/base/blob.h"
#include "cache/base/reserved.h"
#include "cache/convert/parent.h"

/* Raise this whenever the same BTF gives other bytes: stored entries are then replaced. */
#define CONVERTER_REVISION 1

struct conversion {
	struct blob dict;
	struct blob type_ids; /* vmlinux only: for each BTF id a little-endian CTF id, or 0 */
	uint32_t omitted_enumerators; /* those whose values CTF's 32 bits cannot hold */
};

int convert_vmlinux(const struct parsed_btf *parsed, const char *file, struct conversion *out,
		    struct error *err);
int convert_module(const struct parsed_btf *parsed, const struct parent_types *parent,
		   const char *name, const char *file, struct conversion *out, struct error *err);
void conversion_free(struct conversion *conversion);
