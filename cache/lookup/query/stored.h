/* SPDX-License-Identifier: MIT */
/*
 * Turns a stored dictionary back into BTF, so that one set of queries serves both. What CTF lacks
 * stays lacking: functions, per-CPU variables, wide enumerators and the signs of enums.
 */
#pragma once

#include "cache/btf/reader.h"
#include "cache/entry/entry.h"

/* @dictionary has its data. @parent is what this made of the parent, or NULL for that itself. */
int stored_open(struct btf_reader *out, const struct dictionary *dictionary,
		const struct btf_reader *parent, uint32_t pointer_size, const char *file,
		struct error *err);

/* False only if @name is not among the strings of @dictionary. */
bool stored_mentions(const struct dictionary *dictionary, const char *name);
