// SPDX-License-Identifier: MIT
/* Prints what has changed in one symbol between two kernels. */
#pragma once

#include "tools/query/difference.h"
#include "tools/query/print/clause.h"

/* For each side that is a function or a tracepoint, its clauses, if they have been made. */
struct side_probes {
	struct clauses old, new;
};

/* False if either side is not known, or if the probes differ only in their module. */
bool changes_probes_differ(const struct side_probes *probes);

/* One line, such as "changed struct bio". */
void changes_print_heading(const struct difference *difference);

/* What follows the heading: a line for each change. */
void changes_print_details(const struct difference *difference, const struct side_probes *probes);

void changes_to_json(const struct difference *difference, const struct side_probes *probes,
		     json_object *to);
