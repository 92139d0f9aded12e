/* SPDX-License-Identifier: MIT */
/*
 * Tests whether a BTF type and a CTF type are the same, with all that they refer to.
 *
 * A pair is a BTF id and the CTF id that it is taken to equal. Comparing `struct a { struct b *p;
 * }` queues the pair of the two pointers, which queues that of the two `struct b`. A pair is
 * assumed to hold from when it is queued, so cycles end.
 */
#pragma once

#include <bpf/btf.h>
#include <ctf-api.h>

#include "cache/base/error.h"
#include "tools/cli/allocate.h"

struct pair {
	uint32_t btf, ctf;
	bool recorded;
};

struct pairing {
	const struct btf *btf;
	ctf_dict_t *dict;
	uint32_t first_id; /* of the BTF's own types */
	uint32_t *pairs;
	VECTOR(struct pair) queue;
	struct error difference;
};

/* On a difference it describes the first, forgets the pairs that it assumed, and returns false. */
bool pairing_try(struct pairing *pairing, uint32_t btf_id, ctf_id_t ctf_id);
