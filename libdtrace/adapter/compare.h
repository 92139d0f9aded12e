// SPDX-License-Identifier: MIT
/*
 * Compares types for libdtrace, so that a program which compiles without us compiles with us.
 *
 * DTrace alone has fewer distinct types than the cache gives it:
 *
 *	- a name finds DTrace's copy of a type before the kernel's, so the two never meet;
 *	- all types of one name are one type;
 *	- every enum has four bytes;
 *	- every one-byte integer of the kernel is unsigned.
 *
 * Types that differ only in one of these ways count as equal. If neither type comes from the cache,
 * libctf's answer stands.
 */
#pragma once

#include <ctf-api.h>

/* As ctf_type_compat(), by which DTrace allows assignments, comparisons and translations. */
int compare_compatible(ctf_dict_t *left, ctf_id_t left_id, ctf_dict_t *right, ctf_id_t right_id);

/* As ctf_type_cmp(), by which it allows a variable to be declared again. */
int compare_identity(ctf_dict_t *left, ctf_id_t left_id, ctf_dict_t *right, ctf_id_t right_id);
