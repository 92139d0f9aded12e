// SPDX-License-Identifier: MIT
/*
 * Compiles a script as for a kernel that is not running. Its BTF is staged for DTrace in a
 * temporary directory. Unpacking every module would take seconds, so only those are staged that are
 * likely to be needed, and more only if the script fails without them.
 */
#pragma once

#include "cache/browse/browser.h"
#include "tools/check/compile.h"

/* @here is the script's compilation for the running kernel, which has the modules of @running. */
int stage_compile(const char *dtrace, const struct script *script, struct browser *kernel,
		  struct browser *running, const struct compilation *here, struct compilation *out,
		  struct error *err);
