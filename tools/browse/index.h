/* SPDX-License-Identifier: MIT */
/*
 * Says which module files can hold an answer, so that the others need not be unpacked. A store has
 * one index for each kernel, with a record of the names in each file. A record is found by the
 * file's stamp, so it stands for that very file, and only while it is unchanged. An index that is
 * missing or damaged costs time alone.
 */
#pragma once

#include "cache/source/key.h"
#include "cache/store/store.h"
#include "tools/browse/symbol.h"

/* A record has a list of names for each kind of symbol, and then these. */
enum {
	LIST_MEMBERS = SYMBOL_KIND_COUNT,
	LIST_USED_TYPES,
	LIST_UNTYPED, /* the entries of its symbol table (symbol_table.h) that its BTF lacks */
	LIST_COUNT
};

/* A name for which @matches is true, in one of these lists. */
struct wish {
	unsigned int lists; /* a bit for each */
	bool (*matches)(const char *name, const void *arg);
	const void *arg;
};

struct index {
	VECTOR(struct blob) files;
	VECTOR(const struct index_record *) records; /* in order of stamp */
};

/* Fills the zeroed @index from every store that has one for @key. */
void index_load(struct index *index, const struct stores *stores, const struct key *key);
void index_free(struct index *index);

/*
 * Gives what tells the file @path from any other, and from itself after a change. Take it before
 * reading the file. Returns false for a file that is not to have a record.
 */
bool index_stamp(const char *path, struct hash *out);

const struct index_record *index_find(const struct index *index, const struct hash *stamp);

/* Returns a record on the heap, or NULL. @btf is NULL for a file without BTF. */
struct index_record *index_record_make(const struct btf_reader *btf, const struct blob *symbols,
				       const struct hash *stamp);

bool index_record_has_btf(const struct index_record *record);

/*
 * Returns 0 if the module has no such name. Otherwise the number is the same for two modules only
 * if they define the same things under the names that match.
 */
uint64_t index_record_match(const struct index_record *record, const struct wish *wish);

/*
 * Replaces the index of the writable store, and keeps that within @max_size. Failures are let go.
 */
void index_save(const struct index_record *const *records, size_t count,
		const struct stores *stores, const struct key *key, uint64_t max_size);
