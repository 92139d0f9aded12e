/* SPDX-License-Identifier: MIT */
/* How the command has malloc() behave. A library must leave that to its caller. */
#pragma once

void heap_tune(void);
