/* SPDX-License-Identifier: MIT */
/*
 * Turns a stored dictionary back into BTF. What CTF lacks stays lacking:
 * functions, per-CPU variables, wide enumerators and the signs of enums.
 */
#pragma once

#include "cache/entry/entry.h"
#include "tools/kernel/btf/reader.h"

/*
 * @dictionary comes from entry_dictionary(). For a module, @parent is a reader of the BTF that this
 * function made of the parent dictionary. For the parent it is NULL.
 */
int dictionary_to_btf(const struct dictionary *dictionary, const struct btf_reader *parent,
		      const char *file, struct blob *out, struct error *err);
