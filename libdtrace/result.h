/* SPDX-License-Identifier: MIT */
/* How a failure reaches the caller of a public function. */
#pragma once

#include "cache/base/error.h"

/*
 * Returns @ret if it is 0 or more. Otherwise sets errno and dtcache_errmsg(), and returns -errno.
 */
int public_result(int ret, const struct error *err);
