// SPDX-License-Identifier: MIT
#include "tools/entries/pairing.h"

#include <string.h>

#include "cache/btf/header.h"
#include "cache/lookup/lookup.h"

#define differ(p, ...) (error_set(&(p)->difference, __VA_ARGS__), false)

static bool same_number(struct pairing *p, const char *what, const char *of, long long btf,
			long long ctf)
{
	return btf == ctf || differ(p, "%s%s%.100s is %lld in the BTF, but %lld", what,
				    *of ? " of " : "", of, btf, ctf);
}

static bool same_name(struct pairing *p, uint32_t offset, const char *ctf)
{
	const char *btf = btf__name_by_offset(p->btf, offset);

	return strcmp(btf, ctf ?: "") == 0 ||
	       differ(p, "'%.100s' is named '%.100s'", btf, ctf ?: "");
}

/* Assumes that the two are the same, until their turn comes. */
static bool expect(struct pairing *p, uint32_t btf, ctf_id_t ctf)
{
	struct pair pair = { btf, ctf, false };

	if (ctf == CTF_ERR)
		return differ(p, "libctf cannot follow a reference: %s",
			      ctf_errmsg(ctf_errno(p->dict)));
	if (p->pairs[btf] == ctf)
		return true;
	if (p->pairs[btf] && btf_is_composite(btf__type_by_id(p->btf, btf)))
		return differ(p, "type %u has become two types", btf);
	/* A module may have its own copy of a type of vmlinux, which the next module cannot see. */
	pair.recorded = !p->pairs[btf] && (btf >= p->first_id || ctf_type_isparent(p->dict, ctf));
	if (!pair.recorded && p->queue.count > 64ul * btf__type_cnt(p->btf))
		return differ(p, "type %u leads round in a circle", btf);
	xpush(&p->queue, pair);
	if (pair.recorded)
		p->pairs[btf] = ctf;
	return true;
}

static bool same_int(struct pairing *p, const struct btf_type *t, ctf_id_t id)
{
	ctf_encoding_t encoding = { 0 };

	ctf_type_encoding(p->dict, id, &encoding);
	return same_number(p, "the width", "", btf_int_bits(t), encoding.cte_bits) &&
	       same_number(p, "the first bit", "", btf_int_offset(t), encoding.cte_offset) &&
	       same_number(p, "the sign", "", !!(btf_int_encoding(t) & BTF_INT_SIGNED),
			   !!(encoding.cte_format & CTF_INT_SIGNED)) &&
	       same_number(p, "the bool flag", "", !!(btf_int_encoding(t) & BTF_INT_BOOL),
			   !!(encoding.cte_format & CTF_INT_BOOL));
}

/* The value of an enumerator, and whether CTF's 32 bits can stand for it. */
static bool enumerator(const struct btf_type *t, uint32_t index, long long *value)
{
	*value = btf_is_enum(t) ? btf_enum(t)[index].val :
				  (long long)btf_enum64_value(&btf_enum64(t)[index]);
	if (btf_is_enum(t) && t->size <= 4)
		return true;
	return *value <= INT32_MAX && *value >= (btf_kflag(t) ? INT32_MIN : 0);
}

static bool same_enumerators(struct pairing *p, const struct btf_type *t, ctf_id_t id)
{
	ctf_next_t *next = NULL;
	bool same = true;
	int found = 0;

	id = lookup_unsliced(p->dict, id);
	for (uint32_t i = 0; same && i < btf_vlen(t); i++) {
		const uint32_t name = enumerator_name_offset(t, i);
		long long value;

		if (enumerator(t, i, &value))
			same = same_name(p, name, ctf_enum_next(p->dict, id, &next, &found)) &&
			       same_number(p, "the value", btf__name_by_offset(p->btf, name), value,
					   found);
	}
	if (same && ctf_enum_next(p->dict, id, &next, &found))
		same = differ(p, "it has more enumerators than in the BTF");
	if (next)
		ctf_next_destroy(next);
	return same;
}

static bool same_member(struct pairing *p, const struct btf_type *t, uint32_t index,
			const char *name, ctf_id_t id, ssize_t offset)
{
	uint32_t type = btf_members(t)[index].type, bits = btf_member_bitfield_size(t, index);
	long long expected = btf_member_bit_offset(t, index);
	const struct btf_type *bare = btf__type_by_id(p->btf, type);
	ctf_encoding_t encoding = { 0 };
	uint32_t bare_id = type;

	while (btf_is_typedef(bare) || btf_is_mod(bare))
		bare = btf__type_by_id(p->btf, bare_id = bare->type);
	/* Without the struct's kind flag, a bit-field's width and place are in its integer. */
	if (!bits && btf_is_int(bare) && btf_int_bits(bare) != bare->size * 8) {
		bits = btf_int_bits(bare);
		expected += btf_int_offset(bare);
	} else if (!bits) {
		return same_number(p, "the bit offset", name, expected, offset) &&
		       expect(p, type, id);
	}

	if (lookup_unsliced(p->dict, id) == id)
		return differ(p, "%.100s is not a bit-field", name);
	ctf_type_encoding(p->dict, id, &encoding);
	id = lookup_unsliced(p->dict, id);
	if (btf_is_any_enum(bare) && bare->size != sizeof(int32_t))
		id++;
	return same_number(p, "the bit offset", name, expected, offset + encoding.cte_offset) &&
	       same_number(p, "the width", name, bits, encoding.cte_bits) && expect(p, bare_id, id);
}

static bool same_members(struct pairing *p, const struct btf_type *t, ctf_id_t id)
{
	bool same = same_number(p, "the number of members", "", btf_vlen(t),
				ctf_member_count(p->dict, id));
	ctf_next_t *next = NULL;

	for (uint32_t i = 0; same && i < btf_vlen(t); i++) {
		const char *name = NULL;
		ctf_id_t type = CTF_ERR;
		ssize_t offset = ctf_member_next(p->dict, id, &next, &name, &type, 0);

		same = same_name(p, btf_members(t)[i].name_off, name) &&
		       same_member(p, t, i, name ?: "", type, offset);
	}
	if (next)
		ctf_next_destroy(next);
	return same;
}

static bool same_function(struct pairing *p, const struct btf_type *t, ctf_id_t id)
{
	bool variadic = btf_vlen(t) && !btf_params(t)[btf_vlen(t) - 1].type;
	uint32_t count = btf_vlen(t) - variadic;
	auto_free ctf_id_t *parameters = xcalloc(count + 1, sizeof(*parameters));
	ctf_funcinfo_t info = { 0 };
	bool same;

	ctf_func_type_info(p->dict, id, &info);
	ctf_func_type_args(p->dict, id, count, parameters);
	same = same_number(p, "the number of parameters", "", count, info.ctc_argc) &&
	       same_number(p, "the varargs flag", "", variadic,
			   !!(info.ctc_flags & CTF_FUNC_VARARG)) &&
	       expect(p, t->type, info.ctc_return);
	for (uint32_t i = 0; same && i < count; i++)
		same = expect(p, btf_params(t)[i].type, parameters[i]);
	return same;
}

static bool same_array(struct pairing *p, const struct btf_type *t, ctf_id_t id)
{
	ctf_arinfo_t info = { 0 };

	ctf_array_info(p->dict, id, &info);
	return same_number(p, "the length", "", btf_array(t)->nelems, info.ctr_nelems) &&
	       expect(p, btf_array(t)->type, info.ctr_contents) &&
	       expect(p, btf_array(t)->index_type, info.ctr_index);
}

static int expected_kind(const struct btf_type *t)
{
	static const int kinds[BTF_KIND_ENUM64 + 1] = {
		[BTF_KIND_UNKN] = CTF_K_INTEGER,	[BTF_KIND_INT] = CTF_K_INTEGER,
		[BTF_KIND_PTR] = CTF_K_POINTER,		[BTF_KIND_ARRAY] = CTF_K_ARRAY,
		[BTF_KIND_STRUCT] = CTF_K_STRUCT,	[BTF_KIND_UNION] = CTF_K_UNION,
		[BTF_KIND_ENUM] = CTF_K_ENUM,		[BTF_KIND_ENUM64] = CTF_K_ENUM,
		[BTF_KIND_TYPEDEF] = CTF_K_TYPEDEF,	[BTF_KIND_VOLATILE] = CTF_K_VOLATILE,
		[BTF_KIND_CONST] = CTF_K_CONST,		[BTF_KIND_RESTRICT] = CTF_K_RESTRICT,
		[BTF_KIND_FUNC_PROTO] = CTF_K_FUNCTION, [BTF_KIND_FLOAT] = CTF_K_FLOAT,
	};

	if (btf_is_fwd(t))
		return btf_kflag(t) ? CTF_K_UNION : CTF_K_STRUCT;
	return kinds[btf_kind(t)];
}

static bool same_size(struct pairing *p, long long size, ctf_id_t id)
{
	return same_number(p, "the size", "", size, ctf_type_size(p->dict, id));
}

static bool same_type(struct pairing *p, uint32_t btf_id, ctf_id_t id)
{
	const struct btf_type *t = btf__type_by_id(p->btf, btf_id);
	bool declared = btf_is_fwd(t) || (btf_is_any_enum(t) && !t->size);
	const char *name = ctf_type_name_raw(p->dict, lookup_unsliced(p->dict, id));

	if (btf_kind(t) == BTF_KIND_TYPE_TAG)
		return expect(p, t->type, id);
	if (!same_number(p, "the CTF kind", "", expected_kind(t),
			 declared ? ctf_type_kind_forwarded(p->dict, id) :
				    ctf_type_kind(p->dict, id)))
		return false;
	if (lookup_is_bitfield(p->dict, id))
		return differ(p, "it has become a bit-field");

	switch (btf_kind(t)) {
	case BTF_KIND_UNKN:
		return (name && strcmp(name, "void") == 0) ||
		       differ(p, "void is named '%.100s'", name ?: "");
	case BTF_KIND_INT:
		return same_name(p, t->name_off, name) && same_size(p, t->size, id) &&
		       same_int(p, t, id);
	case BTF_KIND_FLOAT:
		return same_name(p, t->name_off, name) && same_size(p, t->size, id);
	case BTF_KIND_STRUCT:
	case BTF_KIND_UNION:
		return same_name(p, t->name_off, name) && same_size(p, t->size, id) &&
		       same_members(p, t, id);
	case BTF_KIND_FWD:
	case BTF_KIND_ENUM:
	case BTF_KIND_ENUM64:
		return same_name(p, t->name_off, name) &&
		       (declared || (same_size(p, t->size, id) && same_enumerators(p, t, id)));
	case BTF_KIND_ARRAY:
		return same_array(p, t, id);
	case BTF_KIND_FUNC_PROTO:
		return same_function(p, t, id);
	case BTF_KIND_PTR:
		return same_size(p, (long long)btf__pointer_size(p->btf), id) &&
		       expect(p, t->type, ctf_type_reference(p->dict, id));
	default:
		return (!btf_is_typedef(t) || same_name(p, t->name_off, name)) &&
		       expect(p, t->type, ctf_type_reference(p->dict, id));
	}
}

bool pairing_try(struct pairing *p, uint32_t btf_id, ctf_id_t ctf_id)
{
	bool same;

	p->queue.count = 0;
	same = expect(p, btf_id, ctf_id);
	for (size_t i = 0; same && i < p->queue.count; i++) {
		struct pair pair = p->queue.items[i];

		same = same_type(p, pair.btf, pair.ctf);
		if (!same && i)
			error_set(&p->difference,
				  "in type %u, '%.100s', which it refers to, %.300s", pair.btf,
				  btf__name_by_offset(p->btf,
						      btf__type_by_id(p->btf, pair.btf)->name_off),
				  p->difference.text);
	}
	for (size_t i = 0; !same && i < p->queue.count; i++) {
		const struct pair *pair = &p->queue.items[i];

		if (pair->recorded)
			p->pairs[pair->btf] = 0;
	}
	return same;
}
