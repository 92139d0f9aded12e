/* SPDX-License-Identifier: MIT */
/* The state of one conversion, shared by convert.c, which orders the types, and records.c. */
#pragma once

#include <bpf/btf.h>
#include <endian.h>

#include "cache/convert/parent.h"
#include "cache/convert/writer.h"

#define VOID_ID 1

/* A struct or union whose members still lack their types. */
struct pending_members {
	const struct btf_type *type;
	uint32_t btf_id;
	uint32_t offset; /* in the dictionary's body */
};

struct converter {
	const struct parsed_btf *parsed;
	const struct parent_types *parent; /* NULL for vmlinux */
	const char *file;
	struct error *err;
	struct names names;
	bool *found; /* from names_mark_found() */
	struct dict_writer dict;
	uint32_t *ids; /* for each of its own BTF types, the CTF id that refers to it, or 0 */
	VECTOR(struct pending_members) pending;
	VECTOR(uint32_t) named; /* the CTF ids that a name finds */
	uint32_t omitted_enumerators;
};

static inline uint32_t ctf_id_of(const struct converter *c, uint32_t btf_id)
{
	if (btf_id >= c->parsed->first_id)
		return c->ids[btf_id - c->parsed->first_id];
	return c->parent ? le32toh(c->parent->type_ids[btf_id]) : VOID_ID;
}

/* Each writes one type and returns the CTF id by which others refer to it. */
uint32_t write_void(struct converter *c);
uint32_t write_int(struct converter *c, uint32_t id, const struct btf_type *t);
uint32_t write_float(struct converter *c, uint32_t id, const struct btf_type *t);
uint32_t write_enum(struct converter *c, uint32_t id, const struct btf_type *t);
uint32_t write_forward(struct converter *c, uint32_t id, const struct btf_type *t);
uint32_t write_composite(struct converter *c, uint32_t id, const struct btf_type *t);

/* These need what they refer to written first. */
uint32_t write_typedef(struct converter *c, uint32_t id, const struct btf_type *t, uint32_t target);
uint32_t write_array(struct converter *c, const struct btf_type *t);
uint32_t write_function(struct converter *c, const struct btf_type *t);
int write_members(struct converter *c, const struct pending_members *pending);
