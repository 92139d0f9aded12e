// SPDX-License-Identifier: MIT
/* What a trial has shown about a start of `dtrace`, as text and JSON. */
#pragma once

#include "tools/cli/json.h"
#include "tools/enable/harm.h"

enum start {
	START_ON_CACHE,
	START_FUNCTIONS_ONLY, /* the kernel has types of its own, so the cache gives only the pieces
			       */
	START_WITHOUT_CACHE,
	START_FAILS,
	START_UNKNOWN, /* only root could try it, or a wrapper hides it */
};

enum start start_judge(const struct trial *trial);

/* Why a start fails. Both fields are empty unless we know. */
struct cause {
	struct error words;
	char library_file[PATH_MAX]; /* the file of DTrace's D library that is to blame */
};

/* @no_types says why the kernel's BTF cannot be read, or is NULL. @out is zeroed. */
void start_find_cause(const struct trial *trial, const char *no_types, struct cause *out);

/* Says after @label what a start does, unless that is START_ON_CACHE. */
void start_print(const struct trial *trial, const struct front *front, const struct cause *cause,
		 const char *label);

/* What `enable` has seen, in one line. */
void start_print_enabled(const struct showing *showing, const struct front *front);

void start_print_coverage(const struct trial *trial, const struct front *front);
void start_to_json(json_object *document, const struct trial *trial, const struct front *front,
		   const struct cause *cause);
