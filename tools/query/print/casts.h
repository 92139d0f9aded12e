// SPDX-License-Identifier: MIT
/* How D gets an argument as a value of its type. */
#pragma once

#include "tools/kernel/probe.h"

/* The type that D is to cast @argument to, on the heap; or NULL if it is too large to print. */
char *cast_of(const struct probe *probe, const struct argument *argument);
