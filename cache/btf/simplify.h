/* SPDX-License-Identifier: MIT */
/* Rewrites checked BTF into what every libbpf can read. Each type keeps its id. */
#pragma once

#include "cache/base/blob.h"
#include "cache/btf/check.h"

bool btf_needs_simplifying(const struct parsed_btf *checked);

/*
 * The header gets its first 24 bytes only: libbpf up to 1.7 swaps the bytes of no longer one. A
 * record of an unknown kind, and a section of more than 65,535 variables, become an empty section.
 * The variables of such a per-CPU section become void, so that they still get no type in CTF.
 * Returns 0 or -ENOMEM.
 */
int btf_simplify(const uint8_t *data, const struct parsed_btf *checked, struct blob *out);
