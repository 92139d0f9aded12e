/* SPDX-License-Identifier: MIT */
/*
 * Writes one CTF version 3 dictionary. libctf's builder is not used: it is slow, makes some structs
 * larger, and would tie the bytes to its version.
 *
 *	| ctf_header_t | variables, sorted by name | types, in order of id | strings |
 *
 * The writer knows nothing of BTF, except that names arrive as BTF string offsets. They are copied
 * at the end, each once and in the order of those offsets, so that the BTF's strings are read from
 * front to back.
 *
 * The first failure is kept in ->status and later calls do nothing useful, so a caller need only
 * check that a returned pointer is not NULL, and the result of dict_finish().
 */
#pragma once

#include <ctf.h>

#include "cache/base/blob.h"
#include "cache/base/limits.h"
#include "cache/base/vector.h"
#include "cache/btf/check.h"

#define DICT_CHILD_BIT (CTF_MAX_PTYPE + 1u)

/* Stands for "void" in place of a BTF string offset. */
#define DICT_VOID_NAME (LIMIT_BTF_SIZE * 2)

struct name_use {
	uint32_t btf_offset;
	uint32_t field; /* where in the body the name's offset goes */
};

typedef VECTOR(struct name_use) name_use_list;

struct dict_writer {
	const struct btf *btf;
	const char *name, *parent_name;
	struct blob body; /* header, variables, types */
	name_use_list uses;
	uint32_t last_id; /* with DICT_CHILD_BIT in a module's dictionary */
	bool big_endian;
	int status; /* 0, -ENOMEM, -ERR_LIMIT or -ENAMETOOLONG */
};

/* @parent_name is NULL for the parent itself. */
int dict_start(struct dict_writer *dict, const struct parsed_btf *parsed, const char *name,
	       const char *parent_name, uint32_t variable_count);
int dict_finish(struct dict_writer *dict, struct blob *out);
void dict_free(struct dict_writer *dict);

/* @field is in the body. */
void dict_set_name(struct dict_writer *dict, uint32_t *field, uint32_t btf_offset);

/*
 * Appends a type, whose id is then ->last_id. Returns its @tail_size bytes for the caller to fill,
 * which stay in place until the next type is added.
 */
void *dict_add_type(struct dict_writer *dict, uint32_t btf_name, uint32_t info,
		    uint32_t size_or_type, size_t tail_size);

/* Both return the new id. */
uint32_t dict_add_reference(struct dict_writer *dict, uint32_t kind, uint32_t target);
uint32_t dict_add_slice(struct dict_writer *dict, uint32_t target, uint32_t bits, uint32_t size);

static inline ctf_varent_t *dict_variables(const struct dict_writer *dict)
{
	return (ctf_varent_t *)(dict->body.data + sizeof(ctf_header_t));
}

static inline uint32_t dict_info(uint32_t kind, bool root, uint32_t vlen)
{
	return CTF_TYPE_INFO(kind, (uint32_t)root, vlen);
}
