// SPDX-License-Identifier: MIT
/*
 * A module that has no BTF may carry CTF in its file. DTrace falls back on that only if its archive
 * lacks the module, and today's builds crash if it does. So the archive gives that CTF itself.
 */
#pragma once

#include <ctf-api.h>

struct own_ctf;

/* Returns NULL unless the module's file is uncompressed, and has CTF that stands alone. */
struct own_ctf *own_ctf_open(const char *path, ctf_dict_t **dict);

/* NULL is let through. */
void own_ctf_close(struct own_ctf *own);
