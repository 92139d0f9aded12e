/* SPDX-License-Identifier: MIT */
/* The verbs of the command. Each returns its exit status. */
#pragma once

#include "tools/options.h"

enum {
	EXIT_USAGE = 2
};

int verb_build(const struct options *options);
int verb_rebuild(const struct options *options);
int verb_path(const struct options *options);
int verb_type(const struct options *options);
int verb_exec(const struct options *options);
int verb_status(const struct options *options);
int verb_list(const struct options *options);
int verb_verify(const struct options *options);
int verb_prune(const struct options *options);

/* What the command does when it is called as `dtrace`. */
int run_as_dtrace(char **argv);
