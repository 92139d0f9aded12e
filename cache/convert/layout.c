// SPDX-License-Identifier: MIT
#include "cache/convert/layout.h"

#include <bpf/btf.h>

#include "cache/base/limits.h"
#include "cache/base/vector.h"

/* A finished type has FLAT plus its depth of nesting. */
enum {
	UNSEEN,
	ON_PATH,
	FLAT
};

#define NO_PART UINT32_MAX

/* The commonest, whose records then need not be read. */
#define KINDS_WITHOUT_PARTS \
	(1u << BTF_KIND_PTR | 1u << BTF_KIND_ENUM | 1u << BTF_KIND_FUNC | 1u << BTF_KIND_FUNC_PROTO)

struct frame {
	const struct btf_type *type;
	uint32_t id;
	uint32_t next_part;
	uint32_t deepest;
};

struct walk {
	const struct parsed_btf *parsed;
	const struct names *names;
	const char *file;
	struct error *err;
	uint16_t *states;
	VECTOR(struct frame) path;
};

/* The types that @t holds by value. */
static inline uint32_t part_of(const struct walk *w, const struct btf_type *t, uint32_t index)
{
	const struct name_slot *slot;

	if (btf_is_composite(t))
		return index < btf_vlen(t) ? btf_members(t)[index].type : NO_PART;
	if (index)
		return NO_PART;
	if (btf_is_array(t))
		return btf_array(t)->type;
	if (btf_is_typedef(t) || btf_is_mod(t))
		return t->type;
	slot = btf_is_fwd(t) ? names_find(w->names, w->parsed->btf, t) : NULL;
	return slot && slot->defined && !slot->ambiguous ? slot->id : NO_PART;
}

static int check_members_fit(const struct walk *w, uint32_t id, const struct btf_type *t)
{
	for (uint32_t i = 0; i < btf_vlen(t); i++) {
		int64_t bits = btf_member_bitfield_size(t, i);

		if (!bits)
			bits = 8 * btf__resolve_size(w->parsed->btf, btf_members(t)[i].type);
		if (btf_member_bit_offset(t, i) + bits > t->size * 8LL)
			return fail(w->err, ERR_MALFORMED,
				    "%s: member %u of type %u ends after the type does (was the "
				    "module built against another vmlinux?)",
				    w->file, i, id);
	}
	return 0;
}

static int enter(struct walk *w, uint32_t id)
{
	struct frame frame = { btf__type_by_id(w->parsed->btf, id), id, 0, FLAT };

	if (part_of(w, frame.type, 0) == NO_PART) {
		w->states[id - w->parsed->first_id] = FLAT;
		return 0;
	}
	w->states[id - w->parsed->first_id] = ON_PATH;
	return vector_push(&w->path, frame) ? fail_memory(w->err, w->file) : 0;
}

static int leave(struct walk *w, const struct frame *frame)
{
	const struct btf_type *t = frame->type;
	uint32_t state = frame->deepest + (btf_is_composite(t) || btf_is_array(t));

	if (state > FLAT + LIMIT_NESTING)
		return fail(w->err, ERR_LIMIT,
			    "%s: type %u is nested deeper than the limit of %u levels", w->file,
			    frame->id, LIMIT_NESTING);
	w->states[frame->id - w->parsed->first_id] = state;
	w->path.count--;
	if (w->parsed->first_id > 1 && btf_is_composite(t) && !w->parsed->has_partial_ints)
		return check_members_fit(w, frame->id, t);
	return 0;
}

static int step(struct walk *w)
{
	struct frame *top = vector_last(&w->path);

	for (;; top->next_part++) {
		uint32_t part = part_of(w, top->type, top->next_part), state;

		if (part == NO_PART)
			return leave(w, top);
		state = part < w->parsed->first_id ? FLAT : w->states[part - w->parsed->first_id];
		if (state == UNSEEN)
			return enter(w, part);
		if (state == ON_PATH)
			return fail(w->err, ERR_CYCLE,
				    "%s: type %u is in a cycle: it contains itself", w->file, part);
		if (state > top->deepest)
			top->deepest = state;
	}
}

int layout_check(const struct parsed_btf *parsed, const struct names *names, const char *file,
		 struct error *err)
{
	auto_free uint16_t *states = calloc(parsed->end_id - parsed->first_id + 1, sizeof(*states));
	struct walk w = { parsed, names, file, err, states, { 0 } };
	int ret = states ? 0 : fail_memory(err, file);

	for (uint32_t i = 0; states && i < parsed->end_id - parsed->first_id; i++)
		states[i] = (KINDS_WITHOUT_PARTS >> (parsed->kinds[i] & 31) & 1) * FLAT;
	for_each_data_id(id, parsed) {
		if (!ret && states[id - parsed->first_id] == UNSEEN)
			ret = enter(&w, id);
		while (!ret && w.path.count)
			ret = step(&w);
	}
	vector_free(&w.path);
	return ret;
}
