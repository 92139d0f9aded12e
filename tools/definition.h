/* SPDX-License-Identifier: MIT */
/* Prints a type's definition as C, with the offset and size of each member in a comment. */
#pragma once

#include <ctf-api.h>

/* Returns 0, -ENOMEM, or -EFBIG for a type that would print without end. */
int definition_print(ctf_dict_t *dict, ctf_id_t id);
