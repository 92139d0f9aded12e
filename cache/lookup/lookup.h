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

/*
 * A quick test on the strings of the unopened dictionary @ctf. False means that it surely has no
 * type or variable of its own for @name.
 */
bool lookup_may_find(const uint8_t *ctf, size_t size, const char *name);

/*
 * To libctf every enum has 4 bytes, so an enum of 1, 2 or 8 is followed by a slice of its true
 * size. Returns that slice if @id is such an enum, and otherwise @id.
 */
ctf_id_t lookup_true_size(ctf_dict_t *dict, ctf_id_t id);

/* ctf_lookup_by_name() with its bugs worked around. Unlike lookup_type(), it does not parse C. */
ctf_id_t lookup_as_libctf(ctf_dict_t *dict, const char *name);

/* The integer or enum that @id is a slice of, or @id itself. */
ctf_id_t lookup_unsliced(ctf_dict_t *dict, ctf_id_t id);

/* True for a slice that stands for a bit-field, and not for a whole enum of 1, 2 or 8 bytes. */
bool lookup_is_bitfield(ctf_dict_t *dict, ctf_id_t id);
