// SPDX-License-Identifier: MIT
/* The adapter's side of protocol.h. */
#pragma once

#include "libdtrace/adapter/protocol.h"

/* Takes our variables out. Call it before the others. */
void environment_restore(void);

/* The value of --cache-dir, or NULL. */
const char *environment_cache_dir(void);

/* Does nothing unless `status` is listening. */
void environment_report(enum report_kind kind, const char *text);
