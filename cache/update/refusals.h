/* SPDX-License-Identifier: MIT */
/*
 * A refusal is the converter's finding that a module's BTF is bad. It is recorded, so that later
 * starts do not take the writer's lock only to fail again. Each kernel has one text file:
 *
 *	refused by dtrace-cache 1.4.0, converter revision 1, libbpf 1.1
 *	6952cb973a06b6b6678d8d35e4924045 0 /sys/kernel/btf/xfs: type 9 is cut short
 *	|                                | |
 *	the hash of the module's BTF     | the message
 *	                                 the error_kind, minus ERR_MALFORMED
 *
 * The file is ignored unless its first line names the very versions that are running. Losing it
 * costs one more try, so nothing here fails.
 */
#pragma once

#include "cache/base/blob.h"
#include "cache/source/key.h"
#include "cache/store/store.h"

struct refusals {
	struct blob lines; /* each is "HASH KIND WHY\n" */
};

void refusals_load(struct refusals *refusals, const struct stores *stores, const struct key *key);
void refusals_free(struct refusals *refusals);

/* Fails as the converter did on the BTF with this hash, or returns 0 if that is not on record. */
int refusals_check(const struct refusals *refusals, const struct hash *btf_hash, struct error *err);

void refusals_add(struct refusals *refusals, const struct hash *btf_hash, int code,
		  const char *why);

/* @dir is the open @store. */
void refusals_save(const struct refusals *refusals, const struct store *store, int dir,
		   const struct key *key);
