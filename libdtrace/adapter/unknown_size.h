// SPDX-License-Identifier: MIT
/*
 * A struct that is only declared has no size. DTrace refuses `sizeof` of it if libctf says 0, but
 * in `p + 1` it uses whatever libctf returns, even -1. No call that it makes there can report an
 * error. So we note that the size was asked for, and refuse the program after it is compiled.
 */
#pragma once

#include "libdtrace/hook/real.h"

/* Stands in for ctf_type_size(). */
ssize_t unknown_size_of(ctf_dict_t *dict, ctf_id_t id);

/* Call it before a compilation. */
void unknown_size_reset(void);

/*
 * Returns the compiled @program. If that needs such a size, sets the error of @dtrace and returns
 * NULL.
 */
void *unknown_size_check(struct dtrace_hdl *dtrace, void *program);
