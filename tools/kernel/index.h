/* SPDX-License-Identifier: MIT */
/*
 * The index says which module files can hold an answer, so that the others need not be unpacked. A
 * store has one for each kernel, with a record of the names in each module's file. A missing or
 * damaged index only costs time.
 *
 *	file:    | checksum.h's header | program's version | record | record | ...
 *	record:  | stamp | size | has_btf | where each list ends | list | list | ... | zeros |
 *	list:    "xfs_mount\0" fingerprint "xfs_inode\0" fingerprint ...
 *
 * Records are in this machine's byte order. The stamp is a hash of the file's device, inode, size
 * and times, so a record is found only while its file is unchanged.
 *
 * In the lists of symbols, each name is followed by a 64-bit fingerprint of its definition. So of
 * many modules that define a name alike, only one is unpacked.
 */
#pragma once

#include "cache/source/key.h"
#include "cache/store/store.h"
#include "tools/kernel/btf/symbol.h"

/* A record has a list of names for each kind of symbol, and then these. */
enum {
	LIST_MEMBERS = SYMBOL_KIND_COUNT,
	LIST_USED_TYPES,
	LIST_UNTYPED, /* the entries of its symbol table (symbol_table.h) that its BTF lacks */
	LIST_COUNT
};

/* A query: it asks for the names in @lists for which @matches is true. */
struct query {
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
 * Gives the stamp of the file @path. Take it before reading the file. Returns false if the file is
 * not to be indexed, because it is raw BTF or has changed too recently.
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
uint64_t index_record_match(const struct index_record *record, const struct query *query);

/* Replaces the writable store's index, and keeps the store within @max_size. Ignores failures. */
void index_save(const struct index_record *const *records, size_t count,
		const struct stores *stores, const struct key *key, uint64_t max_size);
