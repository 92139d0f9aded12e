// SPDX-License-Identifier: MIT
/*
 * Ends DTrace with all that it has started, if its preprocessor does not end or if `check` is
 * killed. `check` has given them a process group of their own.
 */
#pragma once

void watchdog_start(void);

/* Call it once DTrace is parsing, and so no longer waits for the preprocessor. */
void watchdog_relax(void);
