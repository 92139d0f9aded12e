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
 * Fills @out, sorted by name as libctf expects. Returns 0 or -ENOMEM. It leaves out per-CPU
 * variables, whose symbols are only templates. It also leaves out a name that several variables of
 * different types have, since DTrace might pick any of them.
 */
int variables_collect(const struct parsed_btf *parsed, variable_list *out);
