/* SPDX-License-Identifier: MIT */
/* Stores beforehand what the next start of DTrace needs of the running kernel. */
#pragma once

#include "cache/update/context.h"

/*
 * True if our root is the system that the kernel has booted. It is false in a chroot or a
 * container, which may be an image for another machine, and wherever that cannot be told.
 */
bool running_is_our_system(void);

/* Both succeed only if a store then has what the next start needs. */
int running_store_types(const struct context *context, struct error *err);
int running_store_functions(const struct context *context, struct error *err);
