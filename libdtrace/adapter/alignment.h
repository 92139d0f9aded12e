// SPDX-License-Identifier: MIT
/*
 * The alignment of the kernel's types. libctf gives a union that of its widest member, even if the
 * union is packed. In the types that DTrace converts by itself, only a union's first member counts.
 * So without these corrections, some scripts that work with DTrace alone would fail with the cache.
 */
#pragma once

#include <ctf-api.h>

/*
 * As ctf_type_align(), but at most 8: DTrace aborts if a record needs more, which BPF never does.
 */
ssize_t alignment_of_record(ctf_dict_t *dict, ctf_id_t id);

/*
 * As ctf_add_member(), but a kernel's type that is seen to be packed is aligned as C would have it.
 */
int alignment_add_member(ctf_dict_t *dict, ctf_id_t holder, const char *name, ctf_id_t type);
