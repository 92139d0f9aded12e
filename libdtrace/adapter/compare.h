// SPDX-License-Identifier: MIT
/*
 * Compares types for libdtrace, so that a program which compiles without us compiles with us.
 *
 * By itself DTrace has fewer distinct types than we give it. A name finds a copy before the
 * kernel's type, so the two never meet; all types of one name are one; every enum has four bytes;
 * and every kernel byte is unsigned. Wherever libctf tells two types apart only for such a reason,
 * we do not. Types that owe nothing to the cache get libctf's own answer.
 */
#pragma once

#include <ctf-api.h>

/* As ctf_type_compat(), by which DTrace allows assignments, comparisons and translations. */
int compare_compatible(ctf_dict_t *left, ctf_id_t left_id, ctf_dict_t *right, ctf_id_t right_id);

/* As ctf_type_cmp(), by which it allows a variable to be declared again. */
int compare_identity(ctf_dict_t *left, ctf_id_t left_id, ctf_dict_t *right, ctf_id_t right_id);
