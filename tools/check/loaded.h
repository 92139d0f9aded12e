// SPDX-License-Identifier: MIT
/* The names of the modules that are loaded now. */
#pragma once

#include "cache/base/error.h"
#include "tools/cli/name_list.h"

/* Like DTrace, it goes by the kernel's symbols. */
int name_list_add_loaded_modules(name_list *out, struct error *err);
