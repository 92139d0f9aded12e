/* SPDX-License-Identifier: MIT */
/*
 * Walks BTF with libbpf and a dictionary with libctf, and reports every difference. It takes
 * nothing from the converter: it starts from the names, as a user does, and follows both sides
 * through every member, parameter and target.
 */
#pragma once

#include <ctf-api.h>
#include <stdint.h>

#include "cache/base/vector.h"

struct btf;

struct comparison {
	/* Optional. Called for each difference. */
	void (*report)(void *arg, const char *module, const char *difference);
	void *arg;

	uint64_t checked; /* named types and variables */
	uint64_t differences;
	VECTOR(uint32_t) pairs; /* for each BTF id, the CTF id that it was seen to equal, or 0 */
};

/*
 * Compares the types that are @btf's own. vmlinux comes first, with the parent dictionary; then its
 * modules, in any order.
 */
void compare_types(struct comparison *comparison, const struct btf *btf, ctf_dict_t *dict,
		   const char *module);
void comparison_free(struct comparison *comparison);
