/* SPDX-License-Identifier: MIT */
/* Rewrites checked BTF into what every libbpf can read. Each type keeps its id. */
#pragma once

#include "cache/base/blob.h"
#include "cache/btf/check.h"

bool btf_needs_simplifying(const struct parsed_btf *checked);

/*
 * Copies @data to @out with three changes. Returns 0 or -ENOMEM.
 *
 *	- The header is cut to 24 bytes, since libbpf up to 1.7 cannot byte-swap a longer one.
 *	- A record of an unknown kind, or a DATASEC of more than 65,535 variables, becomes an
 *	  empty DATASEC.
 *	- If that DATASEC was per-CPU, its variables become void, so that CTF still omits them.
 */
int btf_simplify(const uint8_t *data, const struct parsed_btf *checked, struct blob *out);
