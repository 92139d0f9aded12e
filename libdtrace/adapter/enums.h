// SPDX-License-Identifier: MIT
/*
 * Makes `value == ENUMERATOR` right for the kernel's enums. DTrace loads an enum without its sign,
 * but extends an enumerator from an int, so the two differ wherever the top bit is set. CTF lacks
 * the enumerators of 8-byte enums that are large when unsigned: for those the BTF is read.
 */
#pragma once

#include <ctf-api.h>

/* As ctf_enum_value(), but it gives the value that DTrace would load, or fails if no int can. */
int enums_value(ctf_dict_t *dict, ctf_id_t id, const char *name, int *value);
