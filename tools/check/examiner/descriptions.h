// SPDX-License-Identifier: MIT
/* Notes what each description of the script matches, by asking DTrace. */
#pragma once

#include "libdtrace/hook/real.h"

void probes_attach(void);

/* DTrace stops at its first error. This notes which descriptions from there on match nothing. */
void probes_note_rest(struct dtrace_hdl *dtrace);
