/* SPDX-License-Identifier: MIT */
/*
 * Hands checked BTF to libbpf, and works around what older libbpf lacks. A base is only read, so
 * modules may be parsed against one base on several threads; it must outlive them. With libbpf
 * before 1.4, each module passes through a file in memory.
 */
#pragma once

#include "cache/base/blob.h"
#include "cache/btf/check.h"

/* Also settles the data model: btf__pointer_size() then gives 4 or 8. */
int btf_parse_vmlinux(const struct blob *raw, const char *file, struct parsed_btf *out,
		      struct error *err);

int btf_parse_module(const struct blob *raw, const struct parsed_btf *base, const char *file,
		     struct parsed_btf *out, struct error *err);

/*
 * A module that was built out of tree is split from @distilled, its .BTF.base section, and not from
 * vmlinux. This replaces @raw by the bytes that sysfs shows once the module is loaded.
 */
int btf_relocate(struct blob *raw, const struct blob *distilled, const struct parsed_btf *base,
		 const char *file, struct error *err);

void parsed_btf_free(struct parsed_btf *parsed);
