// SPDX-License-Identifier: MIT
/* The names in a text of /proc/kallsyms's form, sorted. A zeroed set is empty. */
#pragma once

#include "cache/base/blob.h"
#include "cache/base/vector.h"

struct symbol_names {
	char *text; /* NULL until it is read */
	VECTOR(const char *) list;
};

/* Returns 0 or -ENOMEM. */
int symbol_names_read(struct symbol_names *out, const struct blob *lines);
bool symbol_names_have(const struct symbol_names *names, const char *name);
void symbol_names_free(struct symbol_names *names);
