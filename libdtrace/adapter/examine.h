// SPDX-License-Identifier: MIT
/*
 * The adapter's part in `check`. It reports what DTrace looks up as it compiles a script, so that
 * nobody else has to parse D. It keeps the script from running programs, writing files and seizing
 * processes. And it gives DTrace another kernel's release, by which that chooses its D library.
 *
 * None of this happens in any other start. The program is `dtrace`, which compiles on one thread.
 */
#pragma once

#include <stdbool.h>

/* Call it after the other imports are redirected. Returns false if that fails for these. */
bool examine_start(void);

/* True if DTrace must not get this option. */
bool examine_withholds(const char *option, const char *value);
