// SPDX-License-Identifier: MIT
/*
 * The order of the types. libctf 2.44 and later find `struct a *` by name only if the pointer has
 * a higher id than its target. So the types that stand alone come first, then each derived type
 * after what it is derived from; members, which may point anywhere, are filled in last.
 */
#include "cache/convert/convert.h"
#include "cache/base/limits.h"
#include "cache/convert/converter.h"
#include "cache/convert/layout.h"
#include "cache/convert/variables.h"

#define ON_PATH UINT32_MAX
#define NO_SOURCE UINT32_MAX

struct frame {
	const struct btf_type *type;
	uint32_t id;
	uint32_t next_source;
};

struct order {
	struct converter *c;
	VECTOR(uint32_t) derived; /* BTF ids */
	VECTOR(struct frame) path;
	uint32_t *pointers; /* for each type of this dictionary, the pointer to it, or 0 */
};

static uint32_t *id_slot(const struct converter *c, uint32_t btf_id)
{
	return &c->ids[btf_id - c->parsed->first_id];
}

/* Prototypes wait until a type refers to them. Most serve FUNC records only, which CTF lacks. */
static int write_standalone_types(struct order *o)
{
	struct converter *c = o->c;

	for_each_data_id(id, c->parsed) {
		const struct btf_type *t = btf__type_by_id(c->parsed->btf, id);

		switch (parsed_kind(c->parsed, id)) {
		case BTF_KIND_INT:
			*id_slot(c, id) = write_int(c, id, t);
			break;
		case BTF_KIND_FLOAT:
			*id_slot(c, id) = write_float(c, id, t);
			break;
		case BTF_KIND_STRUCT:
		case BTF_KIND_UNION:
			*id_slot(c, id) = write_composite(c, id, t);
			break;
		case BTF_KIND_ENUM:
		case BTF_KIND_ENUM64:
			*id_slot(c, id) = write_enum(c, id, t);
			break;
		case BTF_KIND_VAR:
		case BTF_KIND_DATASEC:
		case BTF_KIND_DECL_TAG:
			break;
		default:
			if (vector_push(&o->derived, id))
				return fail_memory(c->err, c->file);
		}
	}
	return 0;
}

/* The types that @t is derived from. */
static uint32_t source_of(const struct btf_type *t, uint32_t index)
{
	switch (btf_kind(t)) {
	case BTF_KIND_FWD:
		return NO_SOURCE;
	case BTF_KIND_ARRAY:
		if (index == 0)
			return btf_array(t)->type;
		return index == 1 ? btf_array(t)->index_type : NO_SOURCE;
	case BTF_KIND_FUNC_PROTO:
		if (index == 0)
			return t->type;
		return index <= btf_vlen(t) ? btf_params(t)[index - 1].type : NO_SOURCE;
	default:
		return index == 0 ? t->type : NO_SOURCE;
	}
}

/* Pointers that differed only in their type tags become one. */
static uint32_t pointer_to(struct order *o, uint32_t target)
{
	struct dict_writer *dict = &o->c->dict;
	uint32_t *known;

	if ((target ^ dict->last_id) & DICT_CHILD_BIT)
		return dict_add_reference(dict, CTF_K_POINTER, target);
	known = &o->pointers[target & ~DICT_CHILD_BIT];
	if (!*known)
		*known = dict_add_reference(dict, CTF_K_POINTER, target);
	return *known;
}

static uint32_t write_derived(struct order *o, uint32_t id, const struct btf_type *t)
{
	struct converter *c = o->c;
	uint32_t target;

	if (btf_is_fwd(t))
		return write_forward(c, id, t);
	if (btf_is_array(t))
		return write_array(c, t);
	if (btf_is_func_proto(t))
		return write_function(c, t);

	/* A module gets its own copy of a prototype of vmlinux that the parent left out. */
	target = ctf_id_of(c, t->type);
	if (!target)
		target = write_function(c, btf__type_by_id(c->parsed->btf, t->type));
	switch (btf_kind(t)) {
	case BTF_KIND_PTR:
		return pointer_to(o, target);
	case BTF_KIND_TYPEDEF:
		return write_typedef(c, id, t, target);
	case BTF_KIND_CONST:
		return dict_add_reference(&c->dict, CTF_K_CONST, target);
	case BTF_KIND_VOLATILE:
		return dict_add_reference(&c->dict, CTF_K_VOLATILE, target);
	case BTF_KIND_RESTRICT:
		return dict_add_reference(&c->dict, CTF_K_RESTRICT, target);
	default: /* a type tag */
		return target;
	}
}

static int enter(struct order *o, uint32_t id)
{
	struct converter *c = o->c;
	struct frame frame = { btf__type_by_id(c->parsed->btf, id), id, 0 };

	*id_slot(c, id) = ON_PATH;
	return vector_push(&o->path, frame) ? fail_memory(c->err, c->file) : 0;
}

static int step(struct order *o)
{
	struct frame *top = vector_last(&o->path);
	struct converter *c = o->c;
	uint32_t source;

	while ((source = source_of(top->type, top->next_source++)) != NO_SOURCE) {
		if (source < c->parsed->first_id)
			continue;
		if (*id_slot(c, source) == ON_PATH)
			return fail(c->err, ERR_CYCLE,
				    "%s: type %u is in a cycle: it is derived from itself", c->file,
				    source);
		if (!*id_slot(c, source))
			return enter(o, source);
	}
	*id_slot(c, top->id) = write_derived(o, top->id, top->type);
	o->path.count--;
	return 0;
}

static void order_free(struct order *o)
{
	vector_free(&o->derived);
	vector_free(&o->path);
	free(o->pointers);
}

static int write_types(struct converter *c)
{
	cleanup(order_free) struct order o = { .c = c };
	int ret;

	if (!c->parent)
		write_void(c);
	ret = write_standalone_types(&o);
	if (ret)
		return ret;

	/* Each derived type may bring one prototype with it. */
	o.pointers = calloc((c->dict.last_id & ~DICT_CHILD_BIT) + 2 * o.derived.count + 1,
			    sizeof(uint32_t));
	if (!o.pointers)
		return fail_memory(c->err, c->file);
	for (size_t i = 0; !ret && i < o.derived.count; i++) {
		uint32_t id = o.derived.items[i];

		if (!*id_slot(c, id))
			ret = enter(&o, id);
		while (!ret && o.path.count)
			ret = step(&o);
	}

	/*
	 * Every name gets a pointer. Where a module's type has none, libctf looks further: at the
	 * parent's type of that name or, for a typedef, past the end of one of its tables.
	 */
	for (size_t i = 0; !ret && i < c->named.count; i++)
		pointer_to(&o, c->named.items[i]);

	for (size_t i = 0; !ret && i < c->pending.count; i++)
		ret = write_members(c, &c->pending.items[i]);
	return ret;
}

static int explain(const struct converter *c, int status)
{
	switch (status) {
	case 0:
		return 0;
	case -ERR_LIMIT:
		return fail(c->err, ERR_LIMIT, "%s: its CTF would pass the limit of %u MiB",
			    c->file, LIMIT_DICT_SIZE / MIB);
	case -ENAMETOOLONG:
		return fail(c->err, ERR_LIMIT, "%s: a name is longer than the limit of %u bytes",
			    c->file, LIMIT_NAME_LENGTH);
	default:
		return fail_memory(c->err, c->file);
	}
}

static int convert(struct converter *c, const char *name, struct conversion *out)
{
	auto_vector variable_list variables = { 0 };
	int ret;

	if (names_build(&c->names, c->parsed) ||
	    !(c->found = names_mark_found(&c->names, c->parsed)) ||
	    variables_collect(c->parsed, &variables))
		return fail_memory(c->err, c->file);

	ret = layout_check(c->parsed, &c->names, c->file, c->err);
	if (ret)
		return ret;
	ret = dict_start(&c->dict, c->parsed, name, c->parent ? PARENT_NAME : NULL,
			 variables.count);
	if (ret)
		return explain(c, ret);
	ret = write_types(c);
	if (ret)
		return ret;
	for (size_t i = 0; i < variables.count; i++) {
		ctf_varent_t *variable = &dict_variables(&c->dict)[i];

		dict_set_name(&c->dict, &variable->ctv_name, variables.items[i].name_offset);
		variable->ctv_type = ctf_id_of(c, variables.items[i].type);
	}
	out->omitted_enumerators = c->omitted_enumerators;
	return explain(c, dict_finish(&c->dict, &out->dict));
}

static void converter_free(struct converter *c)
{
	names_free(&c->names);
	free(c->found);
	dict_free(&c->dict);
	vector_free(&c->pending);
	vector_free(&c->named);
}

int convert_vmlinux(const struct parsed_btf *parsed, const char *file, struct conversion *out,
		    struct error *err)
{
	cleanup(converter_free) struct converter c = { .parsed = parsed, .file = file, .err = err };
	auto_free uint32_t *ids = calloc(parsed->end_id, sizeof(*ids));
	size_t size = parsed->end_id * sizeof(*ids);
	int ret;

	if (!ids)
		return fail_memory(err, file);
	ids[0] = VOID_ID;
	c.ids = ids + 1;
	ret = convert(&c, PARENT_NAME, out);
	if (ret)
		return ret;
	for (uint32_t id = 0; id < parsed->end_id; id++)
		ids[id] = htole32(ids[id]);
	out->type_ids =
		(struct blob){ .data = (uint8_t *)take_ptr(ids), .size = size, .capacity = size };
	return 0;
}

int convert_module(const struct parsed_btf *parsed, const struct parent_types *parent,
		   const char *name, const char *file, struct conversion *out, struct error *err)
{
	cleanup(converter_free) struct converter c = {
		.parsed = parsed, .parent = parent, .file = file, .err = err
	};
	auto_free uint32_t *ids = calloc(parsed->end_id - parsed->first_id + 1, sizeof(*ids));

	c.ids = ids;
	return ids ? convert(&c, name, out) : fail_memory(err, file);
}

void conversion_free(struct conversion *conversion)
{
	blob_free(&conversion->dict);
	blob_free(&conversion->type_ids);
}
