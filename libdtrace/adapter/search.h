// SPDX-License-Identifier: MIT
/*
 * DTrace asks of every unknown word whether it is a type, and loads every module to find out: its
 * BTF as well as its types. We can tell that no module defines a name without loading any.
 */
#pragma once

#include "libdtrace/adapter/real.h"

/* Stands in for dtrace_lookup_by_type(). */
int search_type(struct dtrace_hdl *dtrace, const char *object, const char *name,
		struct dtrace_typeinfo *out);
