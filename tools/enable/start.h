// SPDX-License-Identifier: MIT
/* What a trial has shown about a start of `dtrace`, as text and JSON. */
#pragma once

#include "tools/cli/json.h"
#include "tools/enable/harm.h"

enum start {
	START_ON_CACHE,
	START_WITHOUT_CACHE,
	START_FAILS,
	START_UNKNOWN, /* only root could try it, or a wrapper hides it */
};

enum start start_judge(const struct trial *trial);

/* Says after @label why a start is not on the cache, and the way round a failure if we know one. */
void start_print(const struct trial *trial, const struct front *front, const char *label);

/* What `enable` has seen, in one line. */
void start_print_enabled(const struct showing *showing, const struct front *front);

void start_print_coverage(const struct trial *trial, const struct front *front);
void start_to_json(json_object *document, const struct trial *trial, const struct front *front);
