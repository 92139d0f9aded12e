// SPDX-License-Identifier: MIT
/*
 * A module that has no BTF may carry CTF in its file. DTrace falls back on that only if its archive
 * lacks the module, but then it crashes. So our archive reads that CTF, and hands it to DTrace.
 */
#pragma once

#include <ctf-api.h>

struct own_ctf;

/* Returns NULL unless the module's file is uncompressed, and has CTF that stands alone. */
struct own_ctf *own_ctf_open(const char *path, ctf_dict_t **dict);

/* @own may be NULL. */
void own_ctf_close(struct own_ctf *own);
