/* SPDX-License-Identifier: MIT */
/* The verbs of the command. Each returns its exit status. */
#pragma once

#include "tools/cli/options.h"

enum {
	EXIT_TROUBLE = 2 /* of diff and check, for which 1 is an answer */
};

int verb_enable(const struct options *options);
int verb_disable(const struct options *options);
int verb_build(const struct options *options);
int verb_rebuild(const struct options *options);
int verb_path(const struct options *options);
int verb_type(const struct options *options);
int verb_find(const struct options *options);
int verb_check(const struct options *options);
int verb_diff(const struct options *options);
int verb_exec(const struct options *options);
int verb_status(const struct options *options);
int verb_list(const struct options *options);
int verb_verify(const struct options *options);
int verb_prune(const struct options *options);
