/* SPDX-License-Identifier: MIT */
/*
 * Reads BTF where it lies. libbpf would first copy and check it, which takes longer than a whole
 * question may. Opening refuses records that are cut short, and ids and strings that are out of
 * range. A record of an unknown kind reads as void. No walk goes on for ever, even through a type
 * that contains itself.
 */
#pragma once

#include <bpf/btf.h>

#include "cache/btf/header.h"
#include "tools/cli/allocate.h"

/* The records of a reader, by the hashes of their names. */
struct name_table {
	uint32_t searches; /* so far */
	uint32_t *first;   /* for each hash, the lowest id; NULL until the table is made */
	uint32_t *next;	   /* for each record, the next id with that hash */
};

struct btf_reader {
	const struct btf_reader *base; /* vmlinux, for a module */
	const uint8_t *types;	       /* in this machine's byte order; NULL until it is open */
	const char *strings;
	uint32_t first_id, end_id;
	uint32_t first_string, end_string;
	uint32_t pointer_size;
	bool has_signed_enums;	   /* its producer records the signs of enums */
	bool is_from_entry;	   /* read back from CTF, and so incomplete */
	VECTOR(uint32_t) offsets;  /* of each record in ->types */
	VECTOR(uint32_t) sections; /* the ids of its DATASEC records */
	struct name_table *names;  /* see symbols_find_next() */
	struct blob owned[2];	   /* freed with the reader */
};

/* @raw and @base, which may be NULL, must outlive the zeroed @out. Close it in any case. */
int reader_open(struct btf_reader *out, const struct blob *raw, const struct btf_reader *base,
		uint32_t pointer_size, const char *file, struct error *err);
void reader_close(struct btf_reader *reader);

static inline const struct btf_type *reader_type(const struct btf_reader *reader, uint32_t id)
{
	static const struct btf_type none;
	const struct btf_type *t;

	if (id < reader->first_id && reader->base)
		reader = reader->base;
	if (id < reader->first_id || id >= reader->end_id)
		return &none;
	t = (const struct btf_type *)(reader->types + reader->offsets.items[id - reader->first_id]);
	return info_kind(t->info) > BTF_LAST_KNOWN_KIND ? &none : t;
}

static inline const char *reader_string(const struct btf_reader *reader, uint32_t offset)
{
	if (offset < reader->first_string && reader->base)
		reader = reader->base;
	return offset >= reader->first_string && offset < reader->end_string ?
		       reader->strings + (offset - reader->first_string) :
		       "";
}

static inline const char *reader_name(const struct btf_reader *reader, uint32_t id)
{
	return reader_string(reader, reader_type(reader, id)->name_off);
}

/* Passes over typedefs, qualifiers and tags. */
uint32_t reader_resolve(const struct btf_reader *reader, uint32_t id);

/* In bytes; or -1 for a function or a type that is only declared. */
int64_t reader_size(const struct btf_reader *reader, uint32_t id);

/* True for a forward, and for an enum without a size. */
bool reader_is_declaration(const struct btf_type *t);

struct member {
	const char *name;
	uint32_t type;		/* of a bit-field: the bare integer or enum */
	uint64_t offset;	/* in bits */
	uint32_t bits;		/* 0 unless it is a bit-field */
	uint32_t declared_type; /* the same as type, but with the typedefs of a bit-field */
};

struct member reader_member(const struct btf_reader *reader, const struct btf_type *t,
			    uint32_t index);

struct enumerator {
	const char *name;
	uint64_t value; /* extended by its sign, if it has one */
	bool is_negative;
	bool sign_is_guessed; /* its top bit is set, and nothing says what that means */
};

static inline const char *reader_enumerator_name(const struct btf_reader *reader,
						 const struct btf_type *t, uint32_t index)
{
	return reader_string(reader, enumerator_name_offset(t, index));
}

struct enumerator reader_enumerator(const struct btf_reader *reader, const struct btf_type *t,
				    uint32_t index);

bool reader_is_per_cpu(const struct btf_reader *reader, uint32_t variable);
