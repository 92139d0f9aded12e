// SPDX-License-Identifier: MIT
/*
 * Makes `value == ENUMERATOR` right for the kernel's enums. DTrace loads an enum without its sign,
 * but extends an enumerator from an int, so the two differ wherever the top bit is set. CTF says
 * neither which enums are signed, nor what does not fit an int: for those rare enums the BTF is
 * read.
 */
#pragma once

#include <ctf-api.h>

/*
 * For ctf_type_reference() of a bare enum. DTrace takes a value for signed if its type refers to an
 * integer, as a slice does. Returns "int" if the enum has a negative value; else CTF_ERR.
 */
ctf_id_t enums_signed_base(ctf_dict_t *dict, ctf_id_t id);

/* As ctf_type_encoding(), which gives a bare enum no bits: as an integer, that would be void. */
int enums_encoding(ctf_dict_t *dict, ctf_id_t id, ctf_encoding_t *encoding);

/* As ctf_enum_value(), but it fails rather than give a value that DTrace would compare wrongly. */
int enums_value(ctf_dict_t *dict, ctf_id_t id, const char *name, int *value);
