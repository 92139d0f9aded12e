// SPDX-License-Identifier: MIT
/* What `check` prints for one kernel. */
#pragma once

#include "tools/check/verdict.h"
#include "tools/cli/json.h"

/* @script is NULL if there is only one. */
void verdict_print(const struct verdict *verdict, const char *script, const char *release);
void verdict_to_json(const struct verdict *verdict, const char *release, json_object *to);
