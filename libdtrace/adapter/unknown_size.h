// SPDX-License-Identifier: MIT
/*
 * A struct that is only declared has no size. DTrace refuses `sizeof` of it if libctf says 0, but
 * takes any answer for a size in `p + 1`. Nothing that it calls there can fail, so the question is
 * noted, and the program is refused once it has been compiled.
 */
#pragma once

#include "libdtrace/hook/real.h"

/* Stands in for ctf_type_size(). */
ssize_t unknown_size_of(ctf_dict_t *dict, ctf_id_t id);

/* Call it before a compilation. */
void unknown_size_reset(void);

/* Returns the compiled @program; or NULL, with the error set in @dtrace, if it needs such a size.
 */
void *unknown_size_check(struct dtrace_hdl *dtrace, void *program);
