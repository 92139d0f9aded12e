// SPDX-License-Identifier: MIT
/* Prints what has changed in one symbol between two kernels. */
#pragma once

#include "cache/browse/difference.h"
#include "tools/cli/json.h"

/* One line, such as "changed struct bio". */
void changes_print_heading(const struct difference *difference);

/* What follows the heading: a line for each change. */
void changes_print_details(const struct difference *difference);

void changes_to_json(const struct difference *difference, json_object *to);
