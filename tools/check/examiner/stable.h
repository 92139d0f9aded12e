// SPDX-License-Identifier: MIT
/*
 * A probe of a stable provider, such as sched:::tick, exists on every kernel. It rests on probes of
 * the kernel, which DTrace seeks only as it enables it. If it finds none, the probe never fires.
 */
#pragma once

#include "libdtrace/hook/real.h"

/* Takes a probe that the script names. */
void stable_remember(const struct dtrace_probedesc *probe);

/*
 * The first makes a program for each of them, and the second has DTrace enable those, although they
 * never run. DTrace overruns a buffer if a program is compiled after any has been enabled.
 */
void stable_compile(struct dtrace_hdl *dtrace);
void stable_note_silent(struct dtrace_hdl *dtrace);

/* Takes each description that DTrace parses for itself. */
void stable_watch(struct dtrace_hdl *dtrace, const struct dtrace_probedesc *description);
