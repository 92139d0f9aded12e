// SPDX-License-Identifier: MIT
#include "tools/kernel/btf/dictionary.h"

#include <ctf.h>
#include <zlib.h>

#include "cache/base/bytes.h"
#include "cache/base/limits.h"

#define VOID_ID 1
#define INFO(kind, flag, count) ((uint32_t)(flag) << 31 | (kind) << 24 | (count))

/* Each CTF type becomes one record, so that ids carry over. A slice becomes a nameless tag. */
struct translation {
	const uint8_t *at, *end;
	bool big_endian;
	const struct btf_reader *parent;
	VECTOR(uint32_t) words;
	VECTOR(uint32_t) composites; /* where each starts among the words */
	VECTOR(uint8_t) widths;	     /* of each type: its bits if it is a bit-field, or 0 */
	bool after_odd_enum;	     /* the next slice gives that enum its size */
	bool is_damaged;
};

static uint32_t take(struct translation *t)
{
	if (t->end - t->at < (ptrdiff_t)sizeof(uint32_t)) {
		t->is_damaged = true;
		return 0;
	}
	t->at += sizeof(uint32_t);
	return load32(t->at - sizeof(uint32_t), t->big_endian);
}

static uint32_t take_name(struct translation *t)
{
	uint32_t offset = take(t);

	return offset && t->parent ? offset + t->parent->end_string : offset;
}

/* CTF marks the ids of a module with the top bit, where BTF counts on from vmlinux's. */
static uint32_t id_of(const struct translation *t, uint32_t id)
{
	if (id > CTF_MAX_PTYPE && t->parent)
		return t->parent->end_id - 1 + (id & CTF_MAX_PTYPE);
	return id == VOID_ID ? 0 : id;
}

static void put_head(struct translation *t, uint32_t name, uint32_t info, uint32_t size_or_type)
{
	xpush(&t->words, name);
	xpush(&t->words, info);
	xpush(&t->words, size_or_type);
}

/*
 * A member is its name, offset and type. In a struct of 512 MiB or more, the offset's low word
 * follows.
 */
static void put_composite(struct translation *t, uint32_t name, uint32_t kind, uint32_t count,
			  uint32_t size)
{
	xpush(&t->composites, t->words.count);
	put_head(t, name, INFO(kind, 0, count), size);
	for (; count && !t->is_damaged; count--) {
		uint32_t offset;

		xpush(&t->words, take_name(t));
		offset = take(t);
		xpush(&t->words, id_of(t, take(t)));
		xpush(&t->words, size < CTF_LSTRUCT_THRESH ? offset : take(t));
	}
}

static void put_integer(struct translation *t, uint32_t name, uint32_t size)
{
	uint32_t data = take(t), format = CTF_INT_ENCODING(data);
	uint32_t encoding = (format & CTF_INT_SIGNED ? BTF_INT_SIGNED : 0) |
			    (format & CTF_INT_BOOL ? BTF_INT_BOOL : 0);

	if (!t->parent && !t->widths.count) {
		put_head(t, 0, INFO(BTF_KIND_TYPE_TAG, 0, 0), 0);
		return;
	}
	put_head(t, name, INFO(BTF_KIND_INT, 0, 0), size);
	xpush(&t->words, encoding << 24 | CTF_INT_OFFSET(data) << 16 | (CTF_INT_BITS(data) & 0xff));
}

/* Returns the width, if the type is a bit-field. */
static uint8_t put_type(struct translation *t)
{
	static const uint8_t references[CTF_K_SLICE + 1] = {
		[CTF_K_POINTER] = BTF_KIND_PTR,	      [CTF_K_TYPEDEF] = BTF_KIND_TYPEDEF,
		[CTF_K_VOLATILE] = BTF_KIND_VOLATILE, [CTF_K_CONST] = BTF_KIND_CONST,
		[CTF_K_RESTRICT] = BTF_KIND_RESTRICT,
	};
	/* A record starts as ctf_stype_t does. A size of CTF_LSIZE_SENT means that 64 bits follow.
	 */
	uint32_t name = take_name(t), info = take(t), size = take(t);
	uint32_t kind = CTF_V2_INFO_KIND(info), count = CTF_V2_INFO_VLEN(info);
	bool sizes_enum = t->after_odd_enum;

	if (size == CTF_LSIZE_SENT && !take(t))
		size = take(t);
	if (count > UINT16_MAX)
		kind = CTF_K_UNKNOWN;
	t->after_odd_enum = kind == CTF_K_ENUM && size != sizeof(int32_t);

	switch (kind) {
	case CTF_K_INTEGER:
		put_integer(t, name, size);
		break;
	case CTF_K_FLOAT:
		take(t);
		put_head(t, name, INFO(BTF_KIND_FLOAT, 0, 0), size);
		break;
	case CTF_K_ARRAY:
		put_head(t, 0, INFO(BTF_KIND_ARRAY, 0, 0), 0);
		xpush(&t->words, id_of(t, take(t)));
		xpush(&t->words, id_of(t, take(t)));
		xpush(&t->words, take(t));
		break;
	case CTF_K_FUNCTION:
		put_head(t, 0, INFO(BTF_KIND_FUNC_PROTO, 0, count), id_of(t, size));
		for (uint32_t i = 0; i < count; i++) {
			xpush(&t->words, 0);
			xpush(&t->words, id_of(t, take(t)));
		}
		if (count % 2)
			take(t);
		break;
	case CTF_K_STRUCT:
	case CTF_K_UNION:
		put_composite(t, name, kind == CTF_K_STRUCT ? BTF_KIND_STRUCT : BTF_KIND_UNION,
			      count, size);
		break;
	case CTF_K_ENUM:
		put_head(t, name, INFO(BTF_KIND_ENUM, 0, count), size);
		for (uint32_t i = 0; i < count; i++) {
			xpush(&t->words, take_name(t));
			xpush(&t->words, take(t));
		}
		break;
	case CTF_K_FORWARD:
		put_head(t, name,
			 size == CTF_K_ENUM ? INFO(BTF_KIND_ENUM, 0, 0) :
					      INFO(BTF_KIND_FWD, size == CTF_K_UNION, 0),
			 0);
		break;
	case CTF_K_SLICE:
		put_head(t, 0, INFO(BTF_KIND_TYPE_TAG, 0, 0), id_of(t, take(t)));
		size = take(t) >> (t->big_endian ? 0 : 16);
		return sizes_enum ? 0 : size;
	default:
		if (kind >= ARRAY_SIZE(references) || !references[kind])
			t->is_damaged = true;
		else
			put_head(t, name, INFO(references[kind], 0, 0), id_of(t, size));
	}
	return 0;
}

/* A bit-field's slice comes after its struct, and always in the same dictionary. */
static void mark_bitfields(struct translation *t)
{
	uint32_t first_id = t->parent ? t->parent->end_id : 1;

	for_each(start, &t->composites) {
		struct btf_type *type = (struct btf_type *)&t->words.items[*start];

		for (struct btf_member *m = btf_members(type);
		     m < btf_members(type) + btf_vlen(type); m++) {
			uint32_t index = m->type - first_id;

			if (index < t->widths.count && t->widths.items[index] &&
			    type->size < 2 * MIB) {
				m->offset |= (uint32_t)t->widths.items[index] << 24;
				type->info |= INFO(0, 1, 0);
			}
		}
	}
}

static uint32_t header_field(const uint8_t *ctf, size_t offset)
{
	return load32(ctf + offset, load_le16(ctf) != CTF_MAGIC);
}

#define HEADER_FIELD(ctf, name) header_field(ctf, offsetof(ctf_header_t, name))

/* @body is what follows the header of @ctf, unpacked. */
static int translate(const uint8_t *ctf, const uint8_t *body, const struct btf_reader *parent,
		     struct blob *out)
{
	struct translation t = { .big_endian = load_le16(ctf) != CTF_MAGIC, .parent = parent };
	struct btf_header header = { .magic = BTF_MAGIC,
				     .version = BTF_VERSION,
				     .hdr_len = sizeof(header) };

	t.at = body + HEADER_FIELD(ctf, cth_typeoff);
	t.end = body + HEADER_FIELD(ctf, cth_stroff);
	xreserve(&t.words, HEADER_FIELD(ctf, cth_stroff) / sizeof(uint32_t));
	while (!t.is_damaged && t.at < t.end) {
		uint8_t width = put_type(&t);

		xpush(&t.widths, width);
	}
	if (!t.is_damaged)
		mark_bitfields(&t);

	t.at = body;
	t.end = body + HEADER_FIELD(ctf, cth_typeoff);
	while (!t.is_damaged && t.at < t.end) {
		uint32_t name = take_name(&t);

		put_head(&t, name, INFO(BTF_KIND_VAR, 0, 0), id_of(&t, take(&t)));
		xpush(&t.words, BTF_VAR_GLOBAL_ALLOCATED);
	}

	header.str_off = header.type_len = t.words.count * sizeof(uint32_t);
	header.str_len = HEADER_FIELD(ctf, cth_strlen);
	xappend(out, &header, sizeof(header));
	xappend(out, t.words.items, header.type_len);
	xappend(out, body + HEADER_FIELD(ctf, cth_stroff), header.str_len);
	vector_free(&t.words);
	vector_free(&t.composites);
	vector_free(&t.widths);
	return t.is_damaged ? -ERR_DAMAGED : 0;
}

static uint64_t body_size(const uint8_t *ctf)
{
	return (uint64_t)HEADER_FIELD(ctf, cth_stroff) + HEADER_FIELD(ctf, cth_strlen);
}

static int unpack_and_translate(const struct dictionary *dictionary,
				const struct btf_reader *parent, struct blob *out)
{
	const uint8_t *ctf = dictionary->data, *body = ctf + sizeof(ctf_header_t);
	size_t stored = dictionary->size - sizeof(ctf_header_t);
	auto_blob struct blob unpacked = { 0 };
	uLongf size = body_size(ctf);

	if (body_size(ctf) > LIMIT_DICT_SIZE ||
	    HEADER_FIELD(ctf, cth_typeoff) > HEADER_FIELD(ctf, cth_stroff))
		return -ERR_DAMAGED;
	if (!dictionary_is_compressed(dictionary))
		return size > stored ? -ERR_DAMAGED : translate(ctf, body, parent, out);
	if (blob_reserve(&unpacked, size))
		out_of_memory();
	if (uncompress(unpacked.data, &size, body, stored) != Z_OK || size != body_size(ctf))
		return -ERR_DAMAGED;
	return translate(ctf, unpacked.data, parent, out);
}

int dictionary_to_btf(const struct dictionary *dictionary, const struct btf_reader *parent,
		      const char *file, struct blob *out, struct error *err)
{
	int ret = unpack_and_translate(dictionary, parent, out);

	if (ret)
		return fail(err, ERR_DAMAGED, "%s: damaged: %s is no dictionary of ours", file,
			    dictionary->name);
	return 0;
}
