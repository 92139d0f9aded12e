/* SPDX-License-Identifier: MIT */
/* Finds a type by its C name, with the same answer from every version of libctf. */
#pragma once

#include <ctf-api.h>
#include <stdbool.h>
#include <stdint.h>

/*
 * Unlike ctf_lookup_by_name(), it gives an enum with its true size, never takes an enumerator for
 * a type, and never gives a pointer to another type of the same name. Returns CTF_ERR if there is
 * no such type. An integer is found in any spelling that C allows.
 */
ctf_id_t lookup_type(ctf_dict_t *dict, const char *name);

/* False only if the dictionary @ctf has no type or variable of its own that @name could find. */
bool lookup_may_find(const uint8_t *ctf, size_t size, const char *name);

/* The slice that stands for the named enum @id, if it has 1, 2 or 8 bytes; or @id itself. */
ctf_id_t lookup_true_size(ctf_dict_t *dict, ctf_id_t id);

/* ctf_lookup_by_name() without its faults, for a name as DTrace gives it. */
ctf_id_t lookup_as_libctf(ctf_dict_t *dict, const char *name);

/* The integer or enum that @id is a slice of, or @id itself. */
ctf_id_t lookup_unsliced(ctf_dict_t *dict, ctf_id_t id);

/* True for a slice that stands for a bit-field, and not for a whole enum of 1, 2 or 8 bytes. */
bool lookup_is_bitfield(ctf_dict_t *dict, ctf_id_t id);
