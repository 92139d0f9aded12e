/* SPDX-License-Identifier: MIT */
/* Chooses the variables that get a type in the dictionary. */
#pragma once

#include "cache/base/vector.h"
#include "cache/btf/check.h"

struct variable {
	const char *name;
	uint32_t name_offset;
	uint32_t type; /* a BTF id */
};

typedef VECTOR(struct variable) variable_list;

/*
 * Fills @out, sorted by name as libctf expects. Two sorts stay out: a per-CPU
 * variable, whose symbol is only a template, and a name that stands for variables of different
 * types, of which DTrace might pick any. Returns 0 or -ENOMEM.
 */
int variables_collect(const struct parsed_btf *parsed, variable_list *out);
