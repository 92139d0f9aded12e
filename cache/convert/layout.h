/* SPDX-License-Identifier: MIT */
/* Checks that the types can be laid out in memory, before any is written. */
#pragma once

#include "cache/convert/names.h"

/*
 * Refuses a type that contains itself, nesting past LIMIT_NESTING and, in a module, a member that
 * ends after its struct does: a sign that the module was built against another vmlinux.
 */
int layout_check(const struct parsed_btf *parsed, const struct names *names, const char *file,
		 struct error *err);
