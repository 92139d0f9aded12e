/* SPDX-License-Identifier: MIT */
/*
 * The record of module BTF that the converter has refused, so that nobody takes the writer's lock
 * to try it again. It is one text file for each kernel, and holds only for the versions of this
 * program and of libbpf that wrote it. Losing it costs one more try, so nothing here fails.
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
