// SPDX-License-Identifier: MIT
/*
 * Warns of functions and tracepoints whose arguments differ from the running kernel's. A script
 * casts arg0 to what it takes it for, so such a change compiles, and gives wrong values.
 */
#pragma once

#include "tools/check/judge.h"

enum prototype_part {
	PARAMETERS = 1,
	RESULT = 2
};

/* Compares the @parts of what the description @probe matches in each kernel. Sorts both lists. */
int prototypes_compare(const struct judge *judge, const char *probe, unsigned int parts,
		       symbol_list *running, symbol_list *other);
