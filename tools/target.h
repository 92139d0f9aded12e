/* SPDX-License-Identifier: MIT */
/* The kernel that the options name, and what the stores hold for it. */
#pragma once

#include "cache/cover.h"
#include "tools/options.h"

struct target {
	struct source source;
	struct stores stores;
	struct kernel_types types;
	struct coverage coverage;
};

/* Gives a loaded source. With no option, DTRACE_OPT_BTFPATH decides, as it does for a session. */
int target_open_source(const struct options *options, struct source *source, struct error *err);

/* Fills a zeroed @target, as types_cover() does in @mode. */
int target_cover(const struct options *options, enum cover_mode mode, const struct log *log,
		 struct target *target, struct error *err);
void target_free(struct target *target);
