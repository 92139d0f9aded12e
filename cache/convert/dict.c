// SPDX-License-Identifier: MIT
#include "cache/convert/dict.h"

#include <bpf/btf.h>

#include "cache/base/bytes.h"
#include "cache/base/limits.h"

static void *extend(struct dict *dict, struct blob *blob, size_t size)
{
	if (dict->status)
		return NULL;
	if (dict->body.size + dict->strings.size + size > LIMIT_DICT_SIZE)
		dict->status = -EFBIG;
	else if (size > blob->capacity - blob->size)
		dict->status = blob_reserve(blob, size);
	if (dict->status)
		return NULL;
	blob->size += size;
	return blob->data + blob->size - size;
}

int dict_start(struct dict *dict, const struct parsed_btf *parsed, const char *name,
	       const char *parent_name, uint32_t variable_count)
{
	ctf_header_t header = {
		.cth_preamble = { CTF_MAGIC, CTF_VERSION_3, CTF_F_NEWFUNCINFO },
		.cth_typeoff = variable_count * sizeof(ctf_varent_t),
	};

	*dict = (struct dict){
		.btf = parsed->btf,
		.copied_size = parsed->name_count + parsed->name_count / 8 + 1,
		.last_id = parent_name ? DICT_CHILD_BIT : 0,
		.big_endian = parsed->extent.big_endian,
	};
	dict->copied = calloc(dict->copied_size, sizeof(*dict->copied));
	if (!dict->copied || blob_reserve(&dict->body, parsed->extent.types_size + 256) ||
	    blob_reserve(&dict->strings, parsed->extent.strings_size + 256))
		return dict->status = -ENOMEM;

	dict_add_string(dict, "");
	header.cth_cuname = dict_add_string(dict, name);
	if (parent_name)
		header.cth_parname = dict_add_string(dict, parent_name);
	if (extend(dict, &dict->body, sizeof(header) + header.cth_typeoff))
		memcpy(dict->body.data, &header, sizeof(header));
	return dict->status;
}

uint32_t dict_add_string(struct dict *dict, const char *string)
{
	size_t size = strnlen(string, LIMIT_NAME_LENGTH + 1) + 1;
	uint32_t offset = dict->strings.size;
	char *copy;

	if (size > LIMIT_NAME_LENGTH + 1 && !dict->status)
		dict->status = -ENAMETOOLONG;
	copy = extend(dict, &dict->strings, size);
	if (copy)
		memcpy(copy, string, size);
	return offset;
}

uint32_t dict_name(struct dict *dict, uint32_t btf_offset)
{
	uint32_t i = (uint64_t)(btf_offset * 0x9e3779b1u) * dict->copied_size >> 32;
	struct string_slot *slot;

	if (!btf_offset)
		return 0;
	while (dict->copied[i].from && dict->copied[i].from != btf_offset)
		i = i + 1 == dict->copied_size ? 0 : i + 1;
	slot = &dict->copied[i];
	if (!slot->from) {
		slot->from = btf_offset;
		slot->to = dict_add_string(dict, btf__name_by_offset(dict->btf, btf_offset));
	}
	return slot->to;
}

void *dict_add_type(struct dict *dict, uint32_t name, uint32_t info, uint32_t size_or_type,
		    size_t tail_size)
{
	size_t head_size =
		size_or_type == CTF_LSIZE_SENT ? sizeof(ctf_type_t) : sizeof(ctf_stype_t);
	uint32_t *words = extend(dict, &dict->body, head_size + tail_size);

	dict->last_id++;
	if (!words)
		return NULL;
	words[0] = name;
	words[1] = info;
	words[2] = size_or_type;
	if (size_or_type == CTF_LSIZE_SENT) {
		words[3] = 0;
		words[4] = size_or_type;
	}
	return (uint8_t *)words + head_size;
}

uint32_t dict_add_reference(struct dict *dict, uint32_t kind, uint32_t target)
{
	dict_add_type(dict, 0, dict_info(kind, true, 0), target, 0);
	return dict->last_id;
}

uint32_t dict_add_slice(struct dict *dict, uint32_t target, uint32_t bits, uint32_t size)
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

int dict_finish(struct dict *dict, struct blob *out)
{
	ctf_header_t *header = (ctf_header_t *)dict->body.data;

	if (dict->status)
		return dict->status;
	header->cth_stroff = dict->body.size - sizeof(*header);
	header->cth_strlen = dict->strings.size;

	/* The kernel's byte order, so that its own machine can use the mapping as it is. */
	if (dict->big_endian != HOST_IS_BIG_ENDIAN) {
		uint32_t *words = blob_items(&dict->body, uint32_t);

		header->cth_magic = __builtin_bswap16(CTF_MAGIC);
		for (size_t i = 1; i < blob_count(&dict->body, uint32_t); i++)
			words[i] = __builtin_bswap32(words[i]);
	}
	if (blob_append(&dict->body, dict->strings.data, dict->strings.size))
		return -ENOMEM;
	blob_trim(&dict->body);
	*out = blob_take(&dict->body);
	return 0;
}

void dict_free(struct dict *dict)
{
	blob_free(&dict->body);
	blob_free(&dict->strings);
	free(take_ptr(dict->copied));
}
