// SPDX-License-Identifier: MIT
#include "cache/convert/writer.h"

#include <bpf/btf.h>

#include "cache/base/bytes.h"
#include "cache/base/limits.h"

#define RADIX_BITS 11

static void *extend(struct dict_writer *dict, size_t size)
{
	struct blob *body = &dict->body;

	if (dict->status)
		return NULL;
	if (body->size + size > LIMIT_DICT_SIZE)
		dict->status = -ERR_LIMIT;
	else if (size > body->capacity - body->size)
		dict->status = blob_reserve(body, size);
	if (dict->status)
		return NULL;
	body->size += size;
	return body->data + body->size - size;
}

int dict_start(struct dict_writer *dict, const struct parsed_btf *parsed, const char *name,
	       const char *parent_name, uint32_t variable_count)
{
	ctf_header_t header = {
		.cth_preamble = { CTF_MAGIC, CTF_VERSION_3, CTF_F_NEWFUNCINFO },
		.cth_typeoff = variable_count * sizeof(ctf_varent_t),
	};

	*dict = (struct dict_writer){
		.btf = parsed->btf,
		.name = name,
		.parent_name = parent_name,
		.last_id = parent_name ? DICT_CHILD_BIT : 0,
		.big_endian = parsed->extent.big_endian,
	};
	dict->status = blob_reserve(&dict->body, parsed->extent.size + 256);
	if (!dict->status)
		dict->status = vector_reserve(&dict->uses, parsed->name_count + 1ul);
	if (extend(dict, sizeof(header) + header.cth_typeoff))
		memcpy(dict->body.data, &header, sizeof(header));
	return dict->status;
}

void dict_set_name(struct dict_writer *dict, uint32_t *field, uint32_t btf_offset)
{
	struct name_use use = { btf_offset, (uint8_t *)field - dict->body.data };

	*field = 0;
	if (btf_offset && !dict->status)
		dict->status = vector_push(&dict->uses, use);
}

void *dict_add_type(struct dict_writer *dict, uint32_t btf_name, uint32_t info,
		    uint32_t size_or_type, size_t tail_size)
{
	/* libctf reads members in their long form only if the size is in its long form too. */
	bool is_long =
		size_or_type >= CTF_LSTRUCT_THRESH &&
		(CTF_V2_INFO_KIND(info) == CTF_K_STRUCT || CTF_V2_INFO_KIND(info) == CTF_K_UNION);
	size_t head_size = is_long ? sizeof(ctf_type_t) : sizeof(ctf_stype_t);
	uint32_t *words = extend(dict, head_size + tail_size);

	dict->last_id++;
	if (!words)
		return NULL;
	dict_set_name(dict, &words[0], btf_name);
	words[1] = info;
	words[2] = is_long ? CTF_LSIZE_SENT : size_or_type;
	if (is_long) {
		words[3] = 0;
		words[4] = size_or_type;
	}
	return (uint8_t *)words + head_size;
}

uint32_t dict_add_reference(struct dict_writer *dict, uint32_t kind, uint32_t target)
{
	dict_add_type(dict, 0, dict_info(kind, true, 0), target, 0);
	return dict->last_id;
}

uint32_t dict_add_slice(struct dict_writer *dict, uint32_t target, uint32_t bits, uint32_t size)
{
	uint32_t *words =
		dict_add_type(dict, 0, dict_info(CTF_K_SLICE, false, 0), size, sizeof(ctf_slice_t));

	/* cts_offset (0) and cts_bits as one word, so that dict_finish() can swap whole words. */
	if (words) {
		words[0] = target;
		words[1] = dict->big_endian ? bits : bits << 16;
	}
	return dict->last_id;
}

/* A radix sort, by BTF offset: qsort() would take longer than all the rest. */
static int sort_uses(name_use_list *uses)
{
	size_t count = uses->count;
	auto_vector name_use_list other = { 0 };

	if (vector_reserve(&other, count))
		return -ENOMEM;
	other.count = count;
	for (unsigned int shift = 0; shift < 32; shift += RADIX_BITS) {
		const struct name_use *from = uses->items;
		struct name_use *to = other.items;
		const uint32_t mask = (1u << RADIX_BITS) - 1;
		uint32_t next[(1 << RADIX_BITS) + 1] = { 0 };
		name_use_list sorted = other;

		for (size_t i = 0; i < count; i++)
			next[(from[i].btf_offset >> shift & mask) + 1]++;
		if (next[1] == count)
			continue;
		for (uint32_t digit = 1; digit <= mask; digit++)
			next[digit] += next[digit - 1];
		for (size_t i = 0; i < count; i++)
			to[next[from[i].btf_offset >> shift & mask]++] = from[i];
		other = *uses;
		*uses = sorted;
	}
	return 0;
}

/* Returns its offset among the strings, which start at @start in the body. */
static uint32_t add_string(struct dict_writer *dict, size_t start, const char *string)
{
	size_t size = strnlen(string, LIMIT_NAME_LENGTH + 1) + 1, offset = dict->body.size - start;
	char *copy;

	if (size > LIMIT_NAME_LENGTH + 1 && !dict->status)
		dict->status = -ENAMETOOLONG;
	copy = extend(dict, size);
	if (copy)
		memcpy(copy, string, size);
	return offset;
}

static void add_strings(struct dict_writer *dict)
{
	const struct name_use *uses = dict->uses.items;
	size_t start = dict->body.size;
	uint32_t name, parent_name, offset = 0;
	ctf_header_t *header;

	add_string(dict, start, "");
	name = add_string(dict, start, dict->name);
	parent_name = dict->parent_name ? add_string(dict, start, dict->parent_name) : 0;
	for (size_t i = 0; i < dict->uses.count; i++) {
		uint32_t from = uses[i].btf_offset;

		if (!i || from != uses[i - 1].btf_offset)
			offset = add_string(dict, start,
					    from == DICT_VOID_NAME ?
						    "void" :
						    btf__name_by_offset(dict->btf, from));
		*(uint32_t *)(dict->body.data + uses[i].field) = offset;
	}

	header = (ctf_header_t *)dict->body.data;
	header->cth_cuname = name;
	header->cth_parname = parent_name;
	header->cth_stroff = start - sizeof(*header);
	header->cth_strlen = dict->body.size - start;
}

int dict_finish(struct dict_writer *dict, struct blob *out)
{
	size_t words = dict->body.size / sizeof(uint32_t);

	if (!dict->status)
		dict->status = sort_uses(&dict->uses);
	if (!dict->status)
		add_strings(dict);
	if (dict->status)
		return dict->status;

	/* The kernel's byte order, so that its own machine can use the mapping as it is. */
	if (dict->big_endian != HOST_IS_BIG_ENDIAN) {
		uint32_t *word = (uint32_t *)dict->body.data;

		((ctf_header_t *)word)->cth_magic = __builtin_bswap16(CTF_MAGIC);
		for (size_t i = 1; i < words; i++)
			word[i] = __builtin_bswap32(word[i]);
	}
	blob_trim(&dict->body);
	*out = blob_take(&dict->body);
	return 0;
}

void dict_free(struct dict_writer *dict)
{
	blob_free(&dict->body);
	vector_free(&dict->uses);
}
