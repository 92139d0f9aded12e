// SPDX-License-Identifier: MIT
/* Keeps the options of withheld.h from DTrace, which still refuses those that it would refuse. */
#pragma once

#include "libdtrace/hook/real.h"

void options_attach(struct dtrace_hdl *dtrace);

/* While a script is compiled, options come from its pragmas. */
void options_set_compiling(bool is_compiling);
