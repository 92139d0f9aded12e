// SPDX-License-Identifier: MIT
/* What each kind of BTF record becomes in CTF. */
#include "cache/base/limits.h"
#include "cache/convert/converter.h"

static void remember_named(struct converter *c, uint32_t ctf_id)
{
	if (vector_push(&c->named, ctf_id) && !c->dict.status)
		c->dict.status = -ENOMEM;
}

/*
 * Of two root-visible types with one name libctf finds the last, so all but the one that the name
 * should find are hidden. So is a module's mere declaration of something that vmlinux has.
 */
static bool is_found_by_name(const struct converter *c, uint32_t id, const struct btf_type *t)
{
	if (!c->found[id - c->parsed->first_id])
		return false;
	return !c->parent || type_is_definition(t) ||
	       !names_find(&c->parent->names, c->parsed->btf, t);
}

static void *add_named(struct converter *c, uint32_t id, const struct btf_type *t, uint32_t kind,
		       uint32_t vlen, uint32_t size_or_type, size_t tail_size)
{
	bool found = is_found_by_name(c, id, t);

	if (found)
		remember_named(c, c->dict.last_id + 1);
	return dict_add_type(&c->dict, t->name_off, dict_info(kind, found || !t->name_off, vlen),
			     size_or_type, tail_size);
}

uint32_t write_void(struct converter *c)
{
	uint32_t *data = dict_add_type(&c->dict, DICT_VOID_NAME, dict_info(CTF_K_INTEGER, true, 0),
				       0, sizeof(*data));

	if (data)
		*data = CTF_INT_DATA(CTF_INT_SIGNED, 0, 0);
	remember_named(c, c->dict.last_id);
	return c->dict.last_id;
}

uint32_t write_int(struct converter *c, uint32_t id, const struct btf_type *t)
{
	uint32_t *data = add_named(c, id, t, CTF_K_INTEGER, 0, t->size, sizeof(*data));
	uint32_t format = btf_int_encoding(t) & BTF_INT_SIGNED ? CTF_INT_SIGNED : 0;

	/* Compilers do not mark char in BTF, and DTrace needs the mark to see strings. */
	if (btf_int_encoding(t) & BTF_INT_BOOL)
		format |= CTF_INT_BOOL;
	else if (t->size == 1 || btf_int_encoding(t) & BTF_INT_CHAR)
		format |= CTF_INT_CHAR;
	if (data)
		*data = CTF_INT_DATA(format, btf_int_offset(t), btf_int_bits(t));
	return c->dict.last_id;
}

static uint32_t float_format(uint32_t size)
{
	if (size <= 4)
		return CTF_FP_SINGLE;
	return size == 8 ? CTF_FP_DOUBLE : CTF_FP_LDOUBLE;
}

uint32_t write_float(struct converter *c, uint32_t id, const struct btf_type *t)
{
	uint32_t *data = add_named(c, id, t, CTF_K_FLOAT, 0, t->size, sizeof(*data));

	if (data)
		*data = CTF_FP_DATA(float_format(t->size), 0, t->size * 8);
	return c->dict.last_id;
}

/* False if CTF's signed 32 bits cannot hold the value. A narrow enum keeps its bit pattern. */
static bool enumerator_value(const struct btf_type *t, uint32_t index, int32_t *value)
{
	int64_t wide;

	if (btf_is_enum(t)) {
		*value = btf_enum(t)[index].val;
		return t->size <= 4 || btf_kflag(t) || *value >= 0;
	}
	wide = (int64_t)btf_enum64_value(&btf_enum64(t)[index]);
	*value = (int32_t)wide;
	return wide == *value && (btf_kflag(t) || wide >= 0);
}

uint32_t write_enum(struct converter *c, uint32_t id, const struct btf_type *t)
{
	uint32_t kept = 0, slice;
	ctf_enum_t *out;
	int32_t value;

	if (!t->size) {
		add_named(c, id, t, CTF_K_FORWARD, 0, CTF_K_ENUM, 0);
		return c->dict.last_id;
	}
	for (uint32_t i = 0; i < btf_vlen(t); i++)
		kept += enumerator_value(t, i, &value);
	c->omitted_enumerators += btf_vlen(t) - kept;

	out = add_named(c, id, t, CTF_K_ENUM, kept, t->size, kept * sizeof(*out));
	for (uint32_t i = 0; out && i < btf_vlen(t); i++) {
		if (enumerator_value(t, i, &value)) {
			dict_set_name(&c->dict, &out->cte_name, enumerator_name_offset(t, i));
			out++->cte_value = value;
		}
	}
	if (t->size == sizeof(int32_t))
		return c->dict.last_id;

	/* To libctf every enum has 4 bytes, but a slice has the size that it states. */
	slice = dict_add_slice(&c->dict, c->dict.last_id, t->size * 8, t->size);
	if (is_found_by_name(c, id, t))
		remember_named(c, slice);
	return slice;
}

uint32_t write_forward(struct converter *c, uint32_t id, const struct btf_type *t)
{
	const struct name_slot *slot = names_find(&c->names, c->parsed->btf, t);

	if (slot && slot->defined && !slot->ambiguous)
		return ctf_id_of(c, slot->id);
	add_named(c, id, t, CTF_K_FORWARD, 0, btf_kflag(t) ? CTF_K_UNION : CTF_K_STRUCT, 0);
	return c->dict.last_id;
}

static size_t member_size(const struct btf_type *t)
{
	return t->size < CTF_LSTRUCT_THRESH ? sizeof(ctf_member_t) : sizeof(ctf_lmember_t);
}

uint32_t write_composite(struct converter *c, uint32_t id, const struct btf_type *t)
{
	size_t size = btf_vlen(t) * member_size(t);

	if (add_named(c, id, t, btf_is_union(t) ? CTF_K_UNION : CTF_K_STRUCT, btf_vlen(t), t->size,
		      size)) {
		struct pending_members pending = { t, id, c->dict.body.size - size };

		if (vector_push(&c->pending, pending))
			c->dict.status = -ENOMEM;
	}
	return c->dict.last_id;
}

uint32_t write_typedef(struct converter *c, uint32_t id, const struct btf_type *t, uint32_t target)
{
	add_named(c, id, t, CTF_K_TYPEDEF, 0, target, 0);
	return c->dict.last_id;
}

uint32_t write_array(struct converter *c, const struct btf_type *t)
{
	const struct btf_array *array = btf_array(t);
	ctf_array_t *out =
		dict_add_type(&c->dict, 0, dict_info(CTF_K_ARRAY, true, 0), 0, sizeof(*out));

	if (out)
		*out = (ctf_array_t){ ctf_id_of(c, array->type), ctf_id_of(c, array->index_type),
				      array->nelems };
	return c->dict.last_id;
}

uint32_t write_function(struct converter *c, const struct btf_type *t)
{
	uint32_t count = btf_vlen(t), padded = count + count % 2;
	uint32_t *out = dict_add_type(&c->dict, 0, dict_info(CTF_K_FUNCTION, true, count),
				      ctf_id_of(c, t->type), padded * sizeof(*out));

	/* Both formats end a variadic function with a parameter of type 0. */
	for (uint32_t i = 0; out && i < padded; i++) {
		uint32_t type = i < count ? btf_params(t)[i].type : 0;

		out[i] = type || i + 1 < count ? ctf_id_of(c, type) : 0;
	}
	return c->dict.last_id;
}

static const struct btf_type *skip_aliases(const struct btf *btf, uint32_t *id)
{
	const struct btf_type *t = btf__type_by_id(btf, *id);

	for (uint32_t i = 0; i < LIMIT_BITFIELD_ALIASES && (btf_is_typedef(t) || btf_is_mod(t));
	     i++) {
		*id = t->type;
		t = btf__type_by_id(btf, *id);
	}
	return t;
}

/*
 * A bit-field is a slice of the bare integer or enum: libctf does not see through a slice of a
 * typedef. Its size is the least that holds it, because DTrace takes a field of 8, 16 or 32 bits
 * for a whole integer and loads as many bytes as the size says.
 */
static int slice_bitfield(struct converter *c, const struct pending_members *pending,
			  uint32_t index, uint32_t *type, uint64_t *offset)
{
	uint32_t bits = btf_member_bitfield_size(pending->type, index), size = 1;
	uint32_t id = btf_members(pending->type)[index].type, target;
	const struct btf_type *t = skip_aliases(c->parsed->btf, &id);

	if (!bits) {
		if (!btf_is_int(t) || type_is_definition(t))
			return 0;
		bits = btf_int_bits(t);
		*offset += btf_int_offset(t);
	}
	if (!(btf_is_int(t) || btf_is_any_enum(t)) || bits > t->size * 8)
		return fail(c->err, ERR_MALFORMED,
			    "%s: member %u of type %u is a bit-field, but not of an integer that "
			    "can hold it",
			    c->file, index, pending->btf_id);

	if (*offset > UINT32_MAX)
		return fail(
			c->err, ERR_MALFORMED,
			"%s: member %u of type %u starts past the last bit that an offset can name",
			c->file, index, pending->btf_id);
	target = ctf_id_of(c, id);
	if (btf_is_any_enum(t) && t->size != sizeof(int32_t))
		target--; /* the enum itself comes just before its slice */
	while (size * 8 < bits)
		size *= 2;
	*type = dict_add_slice(&c->dict, target, bits, size);
	return 0;
}

int write_members(struct converter *c, const struct pending_members *pending)
{
	const struct btf_type *t = pending->type;

	for (uint32_t i = 0; i < btf_vlen(t); i++) {
		const struct btf_member *member = &btf_members(t)[i];
		uint32_t type = ctf_id_of(c, member->type);
		uint64_t offset = btf_member_bit_offset(t, i);
		void *out;

		if ((btf_member_bitfield_size(t, i) || c->parsed->has_partial_ints) &&
		    slice_bitfield(c, pending, i, &type, &offset))
			return -ERR_MALFORMED;
		out = c->dict.body.data + pending->offset + i * member_size(t);
		if (member_size(t) == sizeof(ctf_member_t))
			*(ctf_member_t *)out = (ctf_member_t){ 0, offset, type };
		else
			*(ctf_lmember_t *)out = (ctf_lmember_t){ 0, offset >> 32, type, offset };
		dict_set_name(&c->dict, out, member->name_off);
	}
	return 0;
}
