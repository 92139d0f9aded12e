/* SPDX-License-Identifier: MIT */
/*
 * Writes one CTF version 3 dictionary. It knows CTF's records and nothing of BTF's, except that
 * names arrive as BTF string offsets, and each is copied once.
 *
 * The first failure is kept in ->status and later calls do nothing useful, so a caller need only
 * check that a returned pointer is not NULL, and the result of dict_finish().
 */
#pragma once

#include <ctf.h>

#include "cache/base/blob.h"
#include "cache/convert/check.h"

#define DICT_CHILD_BIT (CTF_MAX_PTYPE + 1u)

struct string_slot {
	uint32_t from, to;
};

struct dict {
	const struct btf *btf;
	struct blob body; /* header, variables, types */
	struct blob strings;
	struct string_slot *copied;
	uint32_t copied_size;
	uint32_t last_id; /* with DICT_CHILD_BIT in a module's dictionary */
	bool big_endian;
	int status; /* 0, -ENOMEM, -EFBIG or -ENAMETOOLONG */
};

/* @parent_name is NULL for the parent itself. */
int dict_start(struct dict *dict, const struct parsed_btf *parsed, const char *name,
	       const char *parent_name, uint32_t variable_count);
int dict_finish(struct dict *dict, struct blob *out);
void dict_free(struct dict *dict);

/* Both return an offset into the dictionary's strings. */
uint32_t dict_add_string(struct dict *dict, const char *string);
uint32_t dict_name(struct dict *dict, uint32_t btf_offset);

/*
 * Appends a type, whose id is then ->last_id. Returns its @tail_size bytes for the caller to fill,
 * which stay in place until the next type is added.
 */
void *dict_add_type(struct dict *dict, uint32_t name, uint32_t info, uint32_t size_or_type,
		    size_t tail_size);

/* Both return the new id. */
uint32_t dict_add_reference(struct dict *dict, uint32_t kind, uint32_t target);
uint32_t dict_add_slice(struct dict *dict, uint32_t target, uint32_t bits, uint32_t size);

static inline ctf_varent_t *dict_variables(const struct dict *dict)
{
	return (ctf_varent_t *)(dict->body.data + sizeof(ctf_header_t));
}

static inline uint32_t dict_info(uint32_t kind, bool root, uint32_t vlen)
{
	return CTF_TYPE_INFO(kind, (uint32_t)root, vlen);
}
