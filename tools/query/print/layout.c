// SPDX-License-Identifier: MIT
#include "tools/query/print/layout.h"

#include "cache/base/bytes.h"

#define MAX_DEPTH 1000
#define LARGEST_ALIGNMENT 16

static struct layout find_layout(struct layouts *layouts, const struct btf_type *t,
				 unsigned int depth);

/* A number or a pointer is aligned to the largest power of two that divides its size. */
static uint32_t alignment_of(struct layouts *layouts, uint32_t id, unsigned int depth)
{
	const struct btf_reader *btf = layouts->btf;
	const struct btf_type *t;
	uint32_t alignment = 1;

	if (!layouts->alignments)
		layouts->alignments = xcalloc(btf->end_id, 1);
	if (depth > MAX_DEPTH)
		layouts->status = -ERR_LIMIT;
	id = reader_resolve(btf, id);
	if (layouts->status || id >= btf->end_id)
		return 1;
	if (layouts->alignments[id])
		return layouts->alignments[id];
	t = reader_type(btf, id);
	if (btf_is_composite(t)) {
		alignment = find_layout(layouts, t, depth + 1).alignment;
	} else if (btf_is_array(t)) {
		alignment = alignment_of(layouts, btf_array(t)->type, depth + 1);
	} else {
		const int64_t size = reader_size(btf, id);

		while (size > 0 && alignment < LARGEST_ALIGNMENT && !(size & alignment))
			alignment *= 2;
	}
	layouts->alignments[id] = alignment;
	return alignment;
}

/* Unless its struct is packed, a bit-field lies within one aligned unit of its type. */
static uint64_t place(const struct member *member, uint32_t alignment, uint64_t end)
{
	const uint64_t unit = UINT64_C(8) * alignment;

	if (member->bits && end % unit + member->bits <= unit)
		return end;
	return round_up(end, unit);
}

/*
 * A struct must have been packed if a member stands where its type could not, or if its size is no
 * multiple of its alignment. One that was packed to no effect is printed as a plain one.
 */
static struct layout find_layout(struct layouts *layouts, const struct btf_type *t,
				 unsigned int depth)
{
	const struct layout packed = { .is_packed = true, .alignment = 1 };
	struct layout plain = { .alignment = 1 };

	for (uint32_t i = 0; i < btf_vlen(t); i++) {
		const struct member member = reader_member(layouts->btf, t, i);
		const uint32_t alignment = alignment_of(layouts, member.type, depth);

		if (place(&member, alignment, member.offset) != member.offset)
			return packed;
		if (alignment > plain.alignment)
			plain.alignment = alignment;
	}
	return t->size % plain.alignment ? packed : plain;
}

struct layout layout_of(struct layouts *layouts, const struct btf_type *composite)
{
	return find_layout(layouts, composite, 0);
}

void layouts_free(struct layouts *layouts)
{
	free(take_ptr(layouts->alignments));
}

/* Whether what is wider than a pointer is aligned to its whole size depends on the machine. */
static uint32_t sure_alignment(const struct layouts *layouts, uint32_t alignment)
{
	const uint32_t word = layouts->btf->pointer_size;

	return word && word < alignment ? word : alignment;
}

uint64_t layout_place(struct layouts *layouts, struct layout layout, const struct member *member,
		      uint64_t end)
{
	if (layout.is_packed)
		return member->bits ? end : round_up(end, 8);
	return place(member, sure_alignment(layouts, alignment_of(layouts, member->type, 0)), end);
}

uint64_t layout_size(const struct layouts *layouts, struct layout layout, uint64_t end)
{
	return round_up(end, UINT64_C(8) * sure_alignment(layouts, layout.alignment));
}

/* The fewest bytes that hold all its values. */
static uint32_t smallest_size(const struct btf_reader *btf, const struct btf_type *t)
{
	uint64_t magnitudes = 0;
	bool has_sign = false;
	uint32_t size = 1;

	for (uint32_t i = 0; i < btf_vlen(t); i++) {
		const struct enumerator enumerator = reader_enumerator(btf, t, i);

		magnitudes |= enumerator.is_negative ? ~enumerator.value : enumerator.value;
		has_sign |= enumerator.is_negative;
	}
	while (size < sizeof(uint64_t) && magnitudes >> (8 * size - has_sign))
		size *= 2;
	return size;
}

/* A compiler gives an enum 4 bytes unless its values need more, and a packed one the fewest. */
const char *layout_enum_attribute(const struct btf_reader *btf, const struct btf_type *t)
{
	const uint32_t smallest = smallest_size(btf, t);

	if (t->size == smallest && t->size < sizeof(int32_t))
		return " __attribute__((packed))";
	if (t->size == sizeof(int16_t) && smallest < t->size)
		return " __attribute__((mode(HI)))";
	if (t->size == sizeof(int64_t) && smallest < t->size)
		return " __attribute__((mode(DI)))";
	return "";
}
