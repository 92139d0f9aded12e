// SPDX-License-Identifier: MIT
#include "cache/convert/names.h"

#include <bpf/btf.h>
#include <string.h>
#include <xxhash.h>

#include "cache/base/cleanup.h"
#include "cache/base/limits.h"

enum name_space {
	NO_NAMESPACE,
	ORDINARY,
	STRUCT_TAGS,
	UNION_TAGS,
	ENUM_TAGS
};

static enum name_space namespace_of(const struct btf_type *t)
{
	if (!t->name_off)
		return NO_NAMESPACE;
	switch (btf_kind(t)) {
	case BTF_KIND_INT:
	case BTF_KIND_FLOAT:
	case BTF_KIND_TYPEDEF:
		return ORDINARY;
	case BTF_KIND_STRUCT:
		return STRUCT_TAGS;
	case BTF_KIND_UNION:
		return UNION_TAGS;
	case BTF_KIND_FWD:
		return btf_kflag(t) ? UNION_TAGS : STRUCT_TAGS;
	case BTF_KIND_ENUM:
	case BTF_KIND_ENUM64:
		return ENUM_TAGS;
	default:
		return NO_NAMESPACE;
	}
}

bool type_is_definition(const struct btf_type *t)
{
	if (btf_is_int(t))
		return btf_int_bits(t) == t->size * 8;
	return btf_is_any_enum(t) ? btf_vlen(t) != 0 : !btf_is_fwd(t);
}

/* The slot that holds the name of @t, or the free one where it belongs. */
static struct name_slot *probe(const struct names *names, const struct btf *btf,
			       const struct btf_type *t, uint32_t *hash)
{
	const char *name = btf__name_by_offset(btf, t->name_off);

	*hash = XXH3_64bits(name, strnlen(name, LIMIT_NAME_LENGTH)) + namespace_of(t);
	for (uint32_t i = *hash;; i++) {
		struct name_slot *slot = &names->slots[i & names->mask];
		const struct btf_type *other;

		if (!slot->id)
			return slot;
		if (slot->hash != *hash)
			continue;
		other = btf__type_by_id(names->btf, slot->id);
		if (other == t || (namespace_of(other) == namespace_of(t) &&
				   strncmp(name, btf__name_by_offset(names->btf, other->name_off),
					   LIMIT_NAME_LENGTH + 1) == 0))
			return slot;
	}
}

static int resize(struct names *names, uint32_t size)
{
	struct name_slot *slots = calloc(size, sizeof(*slots));

	if (!slots)
		return -ENOMEM;
	for (uint32_t from = 0; names->slots && from <= names->mask; from++) {
		uint32_t to = names->slots[from].hash;

		if (!names->slots[from].id)
			continue;
		while (slots[to & (size - 1)].id)
			to++;
		slots[to & (size - 1)] = names->slots[from];
	}
	free(names->slots);
	names->slots = slots;
	names->mask = size - 1;
	return 0;
}

int names_build(struct names *names, const struct parsed_btf *parsed)
{
	uint32_t size = 16;

	/* About one record in ten of a kernel has a name of its own. */
	while (size < (parsed->end_id - parsed->first_id) / 5)
		size *= 2;
	*names = (struct names){ .btf = parsed->btf };
	if (resize(names, size))
		return -ENOMEM;

	for_each_data_id(id, parsed) {
		const struct btf_type *t = btf__type_by_id(parsed->btf, id);
		struct name_slot *slot;
		uint32_t hash;

		if (namespace_of(t) == NO_NAMESPACE)
			continue;
		if (names->used > names->mask / 4 * 3 && resize(names, 2 * (names->mask + 1))) {
			names_free(names);
			return -ENOMEM;
		}
		slot = probe(names, parsed->btf, t, &hash);
		names->used += !slot->id;
		if (slot->defined)
			slot->ambiguous |= type_is_definition(t);
		else if (!slot->id || type_is_definition(t))
			*slot = (struct name_slot){ hash, id, type_is_definition(t), false };
	}
	return 0;
}

bool *names_mark_found(const struct names *names, const struct parsed_btf *parsed)
{
	bool *found = calloc(parsed->end_id - parsed->first_id + 1, sizeof(*found));

	for (uint32_t i = 0; found && i <= names->mask; i++) {
		if (names->slots[i].id)
			found[names->slots[i].id - parsed->first_id] = true;
	}
	return found;
}

void names_free(struct names *names)
{
	free(take_ptr(names->slots));
}

const struct name_slot *names_find(const struct names *names, const struct btf *btf,
				   const struct btf_type *t)
{
	const struct name_slot *slot;
	uint32_t hash;

	if (namespace_of(t) == NO_NAMESPACE)
		return NULL;
	slot = probe(names, btf, t, &hash);
	return slot->id ? slot : NULL;
}
