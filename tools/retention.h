/* SPDX-License-Identifier: MIT */
/* Decides which files prune removes. */
#pragma once

#include "tools/catalog.h"
#include "tools/options.h"

struct retention {
	const struct options *options;
	struct blob kernels;	  /* the installed ones, as far as they have been looked at */
	uint64_t kept, kept_size; /* in the store at hand */
};

int retention_start(struct retention *retention, const struct options *options, struct error *err);
void retention_free(struct retention *retention);

/* Returns why @item should go, or NULL. Ask about the entries that matter most first. */
const char *retention_judge(struct retention *retention, const struct item *item);
