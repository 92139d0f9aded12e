// SPDX-License-Identifier: MIT
#include "cache/btf/check.h"

#include <string.h>

#include "cache/base/bytes.h"
#include "cache/base/cleanup.h"
#include "cache/base/limits.h"

#define KIND_BIT(kind) (1u << (kind))
#define ANY_KIND (~0u)
#define NOT_TYPES                                                                        \
	(KIND_BIT(BTF_KIND_FUNC) | KIND_BIT(BTF_KIND_VAR) | KIND_BIT(BTF_KIND_DATASEC) | \
	 KIND_BIT(BTF_KIND_DECL_TAG))
#define ANY_TYPE (~NOT_TYPES)
#define OBJECT_TYPE (ANY_TYPE & ~KIND_BIT(BTF_KIND_FUNC_PROTO))

struct checker {
	const char *file;
	struct error *err;
	const struct parsed_btf *base;
	struct parsed_btf *out;
	const uint8_t *data, *types, *strings;
	bool big_endian;
	uint32_t first_string, end_string;
	uint8_t *kinds; /* of its own types */
	uint32_t id;	/* the record being checked */
};

static inline uint32_t word(const struct checker *c, const uint8_t *at, size_t index)
{
	return load32(at + index * sizeof(uint32_t), c->big_endian);
}

static inline size_t record_size(const struct checker *c, uint32_t info)
{
	return btf_record_size(c->data, &c->out->extent, info);
}

#define refuse(c, format, ...)                                                        \
	fail((c)->err, ERR_MALFORMED, "%s: type %u " format "%s", (c)->file, (c)->id, \
	     ##__VA_ARGS__, (c)->base ? " (was the module built against another vmlinux?)" : "")

static int list_kinds(struct checker *c)
{
	size_t size = c->out->extent.types_size;
	uint32_t count = 0;

	for (size_t at = 0; at < size; count++) {
		uint32_t id = c->out->first_id + count;
		uint32_t info;

		if (size - at < sizeof(struct btf_type))
			return fail(c->err, ERR_MALFORMED, "%s: type %u is cut short", c->file, id);
		info = word(c, c->types + at, 1);
		if (!record_size(c, info))
			return fail(c->err, ERR_UNSUPPORTED,
				    "%s: type %u has the unknown BTF kind %u", c->file, id,
				    info_kind(info));
		if (info_kind(info) > BTF_LAST_KNOWN_KIND ||
		    (info_kind(info) == BTF_KIND_DATASEC && info_vlen(info) > UINT16_MAX))
			c->out->needs_simplifying = true;
		else if (info_vlen(info) > UINT16_MAX)
			return fail(c->err, ERR_LIMIT,
				    "%s: type %u has more than the limit of %u members", c->file,
				    id, UINT16_MAX);
		if (record_size(c, info) > size - at)
			return fail(c->err, ERR_MALFORMED, "%s: type %u is cut short", c->file, id);
		if (count == LIMIT_TYPES)
			return fail(c->err, ERR_LIMIT, "%s: more than the limit of %u types",
				    c->file, LIMIT_TYPES);
		c->kinds[count] = info_kind(info);
		at += record_size(c, info);
	}
	c->out->end_id = c->out->first_id + count;
	return 0;
}

static inline int check_name(const struct checker *c, uint32_t offset)
{
	if (offset >= c->end_string)
		return refuse(c, "has the name offset %u, which is out of range", offset);
	/* Producers share whole strings only, so this is the plainest sign of a wrong base. */
	if (offset < c->first_string && offset && c->base->strings[offset - 1])
		return refuse(c, "has a name that starts in the middle of one of vmlinux's");
	return 0;
}

static inline bool is_empty_name(const struct checker *c, uint32_t offset)
{
	if (offset < c->first_string)
		return !c->base->strings[offset];
	return !c->strings[offset - c->first_string];
}

static inline uint32_t kind_of(const struct checker *c, uint32_t id)
{
	if (id >= c->out->first_id)
		return id < c->out->end_id ? c->kinds[id - c->out->first_id] : BTF_KIND_UNKN;
	return id && c->base ? parsed_kind(c->base, id) : BTF_KIND_UNKN;
}

static inline int check_reference(const struct checker *c, uint32_t id, uint32_t allowed)
{
	uint32_t kind = kind_of(c, id);

	if (id >= c->out->end_id)
		return refuse(c, "refers to type %u, which is out of range", id);
	if (kind > BTF_LAST_KNOWN_KIND &&
	    (allowed == ANY_KIND || allowed == KIND_BIT(BTF_KIND_FUNC_PROTO)))
		return 0;
	if (kind > BTF_LAST_KNOWN_KIND)
		return fail(c->err, ERR_UNSUPPORTED,
			    "%s: type %u needs type %u, and so the unknown BTF kind %u", c->file,
			    c->id, id, kind);
	if (!(allowed & KIND_BIT(kind)))
		return refuse(c, "refers to type %u, whose kind (%u) cannot stand there", id, kind);
	return 0;
}

/* Members, parameters and enumerators: each starts with a name, and some go on with a type. */
static inline int check_items(const struct checker *c, const uint8_t *item, uint32_t info,
			      bool typed)
{
	for (uint32_t i = info_vlen(info); i; i--, item += btf_tails[info_kind(info)].each) {
		int ret = check_name(c, word(c, item, 0));

		if (!ret && typed)
			ret = check_reference(c, word(c, item, 1), OBJECT_TYPE);
		if (ret)
			return ret;
		if (!typed && is_empty_name(c, word(c, item, 0)))
			return refuse(c, "has an enumerator without a name");
	}
	return 0;
}

static int check_int(const struct checker *c, uint32_t size, uint32_t encoding)
{
	uint32_t bits = BTF_INT_BITS(encoding), offset = BTF_INT_OFFSET(encoding);

	if (size > 32 || offset + bits > size * 8)
		return refuse(c, "is an integer of %u bits in %u bytes", offset + bits, size);
	if (bits != size * 8)
		c->out->has_partial_ints = true;
	return 0;
}

static int check_record(const struct checker *c, const uint8_t *record)
{
	const uint8_t *tail = record + sizeof(struct btf_type);
	uint32_t info = word(c, record, 1);
	uint32_t size_or_type = word(c, record, 2);
	int ret;

	if (check_name(c, word(c, record, 0)))
		return -ERR_MALFORMED;
	if (info_kind(info) != BTF_KIND_FUNC && word(c, record, 0))
		c->out->name_count++;

	switch (info_kind(info)) {
	case BTF_KIND_INT:
		return check_int(c, size_or_type, word(c, tail, 0));
	case BTF_KIND_FLOAT:
		return size_or_type > 32 ? refuse(c, "is a float of %u bytes", size_or_type) : 0;
	case BTF_KIND_ARRAY:
		ret = check_reference(c, word(c, tail, 0), OBJECT_TYPE);
		if (ret)
			return ret;
		return check_reference(c, word(c, tail, 1), OBJECT_TYPE);
	case BTF_KIND_STRUCT:
	case BTF_KIND_UNION:
		c->out->name_count += info_vlen(info);
		return check_items(c, tail, info, true);
	case BTF_KIND_ENUM:
	case BTF_KIND_ENUM64:
		if (size_or_type > 16 || (!size_or_type && info_vlen(info)))
			return refuse(c, "is an enum of %u bytes", size_or_type);
		c->out->name_count += info_vlen(info);
		return check_items(c, tail, info, false);
	case BTF_KIND_FWD:
		return 0;
	case BTF_KIND_FUNC:
		return check_reference(c, size_or_type, KIND_BIT(BTF_KIND_FUNC_PROTO));
	case BTF_KIND_FUNC_PROTO:
		ret = check_reference(c, size_or_type, OBJECT_TYPE);
		if (ret)
			return ret;
		return check_items(c, tail, info, true);
	case BTF_KIND_VAR:
		return check_reference(c, size_or_type, OBJECT_TYPE);
	case BTF_KIND_DATASEC:
		for (size_t i = 0; i < info_vlen(info); i++) {
			if (check_reference(c, word(c, tail, 3 * i), ANY_KIND))
				return -ERR_MALFORMED;
		}
		return 0;
	case BTF_KIND_DECL_TAG:
		return check_reference(c, size_or_type, ANY_KIND);
	default: /* pointers, typedefs, qualifiers and type tags */
		return check_reference(c, size_or_type, ANY_TYPE);
	}
}

/* A prototype that needs an unknown kind is unknown itself. Most serve only a function. */
static void mark_prototypes(const struct checker *c)
{
	const uint8_t *record = c->types;

	for (uint32_t i = 0; i < c->out->end_id - c->out->first_id; i++) {
		uint32_t info = word(c, record, 1);

		/* The result, and then each parameter after its name. */
		for (uint32_t n = 0; info_kind(info) == BTF_KIND_FUNC_PROTO && n <= info_vlen(info);
		     n++) {
			uint32_t kind = kind_of(c, word(c, record, 2 + 2 * n));

			if (kind > BTF_LAST_KNOWN_KIND) {
				c->kinds[i] = kind;
				c->out->needs_simplifying = true;
			}
		}
		record += record_size(c, info);
	}
}

bool btf_is_long(const char *name, uint32_t size)
{
	static const char *const names[] = { "long", "long int", "unsigned long",
					     "long unsigned int", "unsigned long int" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (strcmp(name, names[i]) == 0)
			return size == 4 || size == 8;
	}
	return false;
}

static bool has_narrow_pointer(const struct checker *c, const uint8_t *record)
{
	const uint8_t *members = record + sizeof(struct btf_type);
	const uint32_t info = word(c, record, 1), count = info_vlen(info);
	const uint32_t offset_mask = info >> 31 ? 0xffffff : UINT32_MAX;

	for (size_t i = 0; i < count; i++) {
		const bool is_last = info_kind(info) == BTF_KIND_UNION || i + 1 == count;
		const uint64_t start = word(c, members, 3 * i + 2) & offset_mask;
		const uint64_t end = is_last ? word(c, record, 2) * 8ull :
					       word(c, members, 3 * i + 5) & offset_mask;

		if (kind_of(c, word(c, members, 3 * i + 1)) == BTF_KIND_PTR && end - start == 32)
			return true;
	}
	return false;
}

/*
 * BTF does not state the size of a pointer. On Linux it is that of long; without a long, the room
 * that structs leave for pointers tells. libbpf's own guess varies with its version and the host.
 */
static uint32_t find_pointer_size(const struct checker *c)
{
	const uint8_t *record = c->types;
	uint32_t guess = 8;

	for (uint32_t id = c->out->first_id; id < c->out->end_id; id++) {
		const uint32_t kind = kind_of(c, id), size = word(c, record, 2);

		if (kind == BTF_KIND_INT && btf_is_long(c->out->strings + word(c, record, 0), size))
			return size;
		if ((kind == BTF_KIND_STRUCT || kind == BTF_KIND_UNION) &&
		    has_narrow_pointer(c, record))
			guess = 4;
		record += record_size(c, word(c, record, 1));
	}
	return guess;
}

int btf_check(const uint8_t *data, size_t size, const struct parsed_btf *base, const char *file,
	      struct parsed_btf *out, struct error *err)
{
	struct checker c = { .file = file, .err = err, .base = base, .out = out };
	const struct btf_extent *extent = &out->extent;
	auto_free uint8_t *kinds = NULL;
	const uint8_t *strings, *record;
	int ret;

	*out = (struct parsed_btf){ .first_id = base ? base->end_id : 1 };
	ret = btf_read_extent(data, size, file, &out->extent, err);
	if (ret)
		return ret;
	if (base && base->extent.big_endian != extent->big_endian)
		return fail(err, ERR_MALFORMED, "%s: its byte order is not that of vmlinux", file);

	strings = data + extent->strings_offset;
	if (extent->strings_size && strings[extent->strings_size - 1])
		return fail(err, ERR_MALFORMED, "%s: the last string of the BTF is cut short",
			    file);
	if (!base && (!extent->strings_size || strings[0]))
		return fail(err, ERR_MALFORMED,
			    "%s: this is a module's BTF, which needs its vmlinux: name a directory "
			    "that holds both",
			    file);
	/* Read as split BTF, whole BTF would give each of its references to the wrong type. */
	if (base && extent->strings_size && !strings[0])
		return fail(err, ERR_MALFORMED,
			    "%s: this BTF stands alone: it is not a module's, split from vmlinux",
			    file);

	c.data = data;
	c.types = data + extent->types_offset;
	c.strings = strings;
	c.big_endian = extent->big_endian;
	c.first_string = base ? base->extent.strings_size : 0;
	c.end_string = c.first_string + extent->strings_size;
	c.kinds = kinds = malloc(extent->types_size / sizeof(struct btf_type) + 1);
	if (!kinds)
		return fail_memory(err, file);
	ret = list_kinds(&c);
	if (!ret && (out->needs_simplifying || (base && base->needs_simplifying)))
		mark_prototypes(&c);

	record = c.types;
	for (c.id = out->first_id; !ret && c.id < out->end_id; c.id++) {
		if (kind_of(&c, c.id) <= BTF_LAST_KNOWN_KIND)
			ret = check_record(&c, record);
		record += record_size(&c, word(&c, record, 1));
	}
	if (ret)
		return ret;
	out->strings = (const char *)strings;
	out->pointer_size = base ? base->pointer_size : find_pointer_size(&c);
	out->kinds = take_ptr(kinds);
	return 0;
}
