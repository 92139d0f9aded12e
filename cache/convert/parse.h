/* SPDX-License-Identifier: MIT */
/*
 * Hands checked BTF to libbpf, and works around what older libbpf lacks. A base is only read, so
 * modules may be parsed against one base on several threads; it must outlive them.
 */
#pragma once

#include "cache/base/blob.h"
#include "cache/convert/check.h"

/* Also settles the data model: btf__pointer_size() then gives 4 or 8. */
int btf_parse_vmlinux(const struct blob *raw, const char *file, struct parsed_btf *out,
		      struct error *err);

/* @distilled is the .BTF.base section of an out-of-tree module, or empty. */
int btf_parse_module(const struct blob *raw, const struct blob *distilled,
		     const struct parsed_btf *base, const char *file, struct parsed_btf *out,
		     struct error *err);

void parsed_btf_free(struct parsed_btf *parsed);
