// SPDX-License-Identifier: MIT
#include "cache/convert/check.h"

#include <bpf/btf.h>

#include "cache/base/bytes.h"
#include "cache/base/cleanup.h"
#include "cache/base/limits.h"

#define LAYOUT_HEADER_SIZE 32 /* Linux 7.1 adds a section that describes the kinds */
#define KIND_BIT(kind) (1u << (kind))
#define ANY_KIND (~0u)
#define NOT_TYPES                                                                        \
	(KIND_BIT(BTF_KIND_FUNC) | KIND_BIT(BTF_KIND_VAR) | KIND_BIT(BTF_KIND_DATASEC) | \
	 KIND_BIT(BTF_KIND_DECL_TAG))
#define ANY_TYPE (~NOT_TYPES)
#define OBJECT_TYPE (ANY_TYPE & ~KIND_BIT(BTF_KIND_FUNC_PROTO))

/* The bytes that follow a record's struct btf_type: a fixed part, and a part for each item. */
static const struct {
	uint8_t fixed, each;
} tails[BTF_KIND_ENUM64 + 1] = {
	[BTF_KIND_INT] = { sizeof(uint32_t), 0 },
	[BTF_KIND_ARRAY] = { sizeof(struct btf_array), 0 },
	[BTF_KIND_STRUCT] = { 0, sizeof(struct btf_member) },
	[BTF_KIND_UNION] = { 0, sizeof(struct btf_member) },
	[BTF_KIND_ENUM] = { 0, sizeof(struct btf_enum) },
	[BTF_KIND_FUNC_PROTO] = { 0, sizeof(struct btf_param) },
	[BTF_KIND_VAR] = { sizeof(struct btf_var), 0 },
	[BTF_KIND_DATASEC] = { 0, sizeof(struct btf_var_secinfo) },
	[BTF_KIND_DECL_TAG] = { sizeof(struct btf_decl_tag), 0 },
	[BTF_KIND_ENUM64] = { 0, sizeof(struct btf_enum64) },
};

struct checker {
	const char *file;
	struct error *err;
	const struct parsed_btf *base;
	struct parsed_btf *out;
	const uint8_t *types, *strings;
	bool big_endian;
	uint32_t first_string, end_string;
	uint8_t *kinds; /* of its own types */
	uint32_t id;	/* the record being checked */
};

bool btf_has_magic(const uint8_t *data, size_t size)
{
	return size >= 2 &&
	       (load_le16(data) == BTF_MAGIC || load_le16(data) == __builtin_bswap16(BTF_MAGIC));
}

int btf_read_extent(const uint8_t *data, size_t size, const char *file, struct btf_extent *out,
		    struct error *err)
{
	uint64_t header, types, types_end, strings, end;
	bool big;

	if (!btf_has_magic(data, size))
		return fail(err, EINVAL, "%s: not BTF: %s", file,
			    size ? "it lacks the BTF magic number" : "it is empty");
	if (size < sizeof(struct btf_header))
		return fail(err, EINVAL, "%s: the BTF is cut short inside its header", file);
	if (data[offsetof(struct btf_header, version)] != BTF_VERSION)
		return fail(err, ENOTSUP, "%s: unknown BTF version %u", file,
			    data[offsetof(struct btf_header, version)]);

	big = load_le16(data) != BTF_MAGIC;
#define FIELD(name) ((uint64_t)load32(data + offsetof(struct btf_header, name), big))
	header = FIELD(hdr_len);
	types = header + FIELD(type_off);
	types_end = types + FIELD(type_len);
	strings = header + FIELD(str_off);
	end = strings + FIELD(str_len);
	*out = (struct btf_extent){
		.big_endian = big,
		.header_size = header,
		.types_offset = types,
		.types_size = FIELD(type_len),
		.strings_offset = strings,
		.strings_size = FIELD(str_len),
	};
#undef FIELD
	if (header >= LAYOUT_HEADER_SIZE && size >= LAYOUT_HEADER_SIZE) {
		const uint8_t *layout = data + sizeof(uint32_t) * 6;
		uint64_t layout_end = header + load32(layout, big) + load32(layout + 4, big);

		end = layout_end > end ? layout_end : end;
	}
	if (header < sizeof(uint32_t) * 6 || header % 4 || types % 4 || types_end > strings)
		return fail(err, EINVAL, "%s: the BTF header's sections overlap or are misaligned",
			    file);
	if (end > size)
		return fail(err, EINVAL, "%s: the BTF is cut short: it has %zu of %llu bytes", file,
			    size, (unsigned long long)end);
	if (end > LIMIT_BTF_SIZE)
		return fail(err, EFBIG, "%s: the BTF is larger than the limit of %u MiB", file,
			    LIMIT_BTF_SIZE / MIB);
	out->size = end;
	return 0;
}

static inline uint32_t word(const struct checker *c, const uint8_t *at, size_t index)
{
	return load32(at + index * sizeof(uint32_t), c->big_endian);
}

/* Both fields are taken at the full width that the format reserves for them. */
static inline uint32_t info_kind(uint32_t info)
{
	return info >> 24 & 0x7f;
}

static inline uint32_t info_vlen(uint32_t info)
{
	return info & 0xffffff;
}

static inline size_t record_size(uint32_t info)
{
	return sizeof(struct btf_type) + tails[info_kind(info)].fixed +
	       (size_t)tails[info_kind(info)].each * info_vlen(info);
}

#define refuse(c, format, ...)                                                                \
	fail((c)->err, EINVAL, "%s: type %u " format "%s", (c)->file, (c)->id, ##__VA_ARGS__, \
	     (c)->base ? " (was the module built against another vmlinux?)" : "")

static int list_kinds(struct checker *c)
{
	size_t size = c->out->extent.types_size;
	uint32_t count = 0;

	for (size_t at = 0; at < size; count++) {
		uint32_t id = c->out->first_id + count;
		uint32_t info;

		if (size - at < sizeof(struct btf_type))
			return fail(c->err, EINVAL, "%s: type %u is cut short", c->file, id);
		info = word(c, c->types + at, 1);
		if (info_kind(info) == BTF_KIND_UNKN || info_kind(info) >= ARRAY_SIZE(tails))
			return fail(c->err, ENOTSUP, "%s: type %u has the unknown BTF kind %u",
				    c->file, id, info_kind(info));
		if (info_vlen(info) > UINT16_MAX)
			return fail(c->err, EFBIG,
				    "%s: type %u has more than the limit of %u members", c->file,
				    id, UINT16_MAX);
		if (record_size(info) > size - at)
			return fail(c->err, EINVAL, "%s: type %u is cut short", c->file, id);
		if (count == LIMIT_TYPES)
			return fail(c->err, EFBIG, "%s: more than the limit of %u types", c->file,
				    LIMIT_TYPES);
		c->kinds[count] = info_kind(info);
		at += record_size(info);
	}
	c->out->end_id = c->out->first_id + count;
	return 0;
}

static inline int check_name(const struct checker *c, uint32_t offset)
{
	if (offset >= c->end_string)
		return refuse(c, "has the name offset %u, which is out of range", offset);
	/* Producers share whole strings only, so this is the plainest sign of a wrong base. */
	if (offset < c->first_string && offset && *btf__name_by_offset(c->base->btf, offset - 1))
		return refuse(c, "has a name that starts in the middle of one of vmlinux's");
	return 0;
}

static inline bool is_empty_name(const struct checker *c, uint32_t offset)
{
	if (offset < c->first_string)
		return !*btf__name_by_offset(c->base->btf, offset);
	return !c->strings[offset - c->first_string];
}

static inline int check_reference(const struct checker *c, uint32_t id, uint32_t allowed)
{
	uint32_t kind = BTF_KIND_UNKN;

	if (id >= c->out->end_id)
		return refuse(c, "refers to type %u, which is out of range", id);
	if (id >= c->out->first_id)
		kind = c->kinds[id - c->out->first_id];
	else if (id && c->base)
		kind = btf_kind(btf__type_by_id(c->base->btf, id));
	if (!(allowed & KIND_BIT(kind)))
		return refuse(c, "refers to type %u, whose kind (%u) cannot stand there", id, kind);
	return 0;
}

/* Members, parameters and enumerators: each starts with a name, and some go on with a type. */
static inline int check_items(const struct checker *c, const uint8_t *item, uint32_t info,
			      bool typed)
{
	for (uint32_t i = info_vlen(info); i; i--, item += tails[info_kind(info)].each) {
		if (check_name(c, word(c, item, 0)) ||
		    (typed && check_reference(c, word(c, item, 1), OBJECT_TYPE)))
			return -EINVAL;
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

	if (check_name(c, word(c, record, 0)))
		return -EINVAL;
	if (info_kind(info) != BTF_KIND_FUNC && word(c, record, 0))
		c->out->name_count++;

	switch (info_kind(info)) {
	case BTF_KIND_INT:
		return check_int(c, size_or_type, word(c, tail, 0));
	case BTF_KIND_FLOAT:
		return size_or_type > 32 ? refuse(c, "is a float of %u bytes", size_or_type) : 0;
	case BTF_KIND_ARRAY:
		return check_reference(c, word(c, tail, 0), OBJECT_TYPE) ?:
			       check_reference(c, word(c, tail, 1), OBJECT_TYPE);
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
		return check_reference(c, size_or_type, OBJECT_TYPE) ?:
			       check_items(c, tail, info, true);
	case BTF_KIND_VAR:
		return check_reference(c, size_or_type, OBJECT_TYPE);
	case BTF_KIND_DATASEC:
		for (size_t i = 0; i < info_vlen(info); i++) {
			if (check_reference(c, word(c, tail, 3 * i), ANY_KIND))
				return -EINVAL;
		}
		return 0;
	case BTF_KIND_DECL_TAG:
		return check_reference(c, size_or_type, ANY_KIND);
	default: /* pointers, typedefs, qualifiers and type tags */
		return check_reference(c, size_or_type, ANY_TYPE);
	}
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
		return fail(err, EINVAL, "%s: its byte order is not that of vmlinux", file);

	strings = data + extent->strings_offset;
	if (extent->strings_size && strings[extent->strings_size - 1])
		return fail(err, EINVAL, "%s: the last string of the BTF is cut short", file);
	if (!base && (!extent->strings_size || strings[0]))
		return fail(err, EINVAL,
			    "%s: this is a module's BTF, which needs its vmlinux: name a directory "
			    "that holds both",
			    file);
	/* Read as split BTF, whole BTF would give each of its references to the wrong type. */
	if (base && extent->strings_size && !strings[0])
		return fail(err, EINVAL,
			    "%s: this BTF stands alone: it is not a module's, split from vmlinux",
			    file);

	c.types = data + extent->types_offset;
	c.strings = strings;
	c.big_endian = extent->big_endian;
	c.first_string = base ? base->extent.strings_size : 0;
	c.end_string = c.first_string + extent->strings_size;
	c.kinds = kinds = malloc(extent->types_size / sizeof(struct btf_type) + 1);
	if (!kinds)
		return fail_memory(err, file);
	ret = list_kinds(&c);

	record = c.types;
	for (c.id = out->first_id; !ret && c.id < out->end_id; c.id++) {
		ret = check_record(&c, record);
		record += record_size(word(&c, record, 1));
	}
	if (!ret)
		out->kinds = take_ptr(kinds);
	return ret;
}
