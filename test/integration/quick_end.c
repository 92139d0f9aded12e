// SPDX-License-Identifier: MIT
/*
 * Preloaded into a DTrace that runs without us, to compare with. Such a DTrace spends three
 * quarters of its time in freeing the types that it has converted, after it has printed all that it
 * has to say.
 */
#include <ctf-api.h>

void ctf_file_close(__attribute__((unused)) ctf_dict_t *dict)
{
}
