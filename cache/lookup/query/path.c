// SPDX-License-Identifier: MIT
#include "cache/lookup/query/path.h"

#include "cache/lookup/query/declarator.h"
#include "cache/lookup/query/nearest.h"
#include "cache/lookup/query/resolve.h"

#define MAX_VISITS 200000

struct hunt {
	const struct btf_reader *btf;
	struct nearest nearest;
	unsigned int visits;
};

/* Looks into anonymous members too, as C does. */
static bool find_member(struct hunt *hunt, const struct btf_type *t, unsigned int depth,
			struct member *out)
{
	for (uint32_t i = 0; btf_is_composite(t) && i < btf_vlen(t) && depth < LIMIT_NESTING &&
			     ++hunt->visits < MAX_VISITS;
	     i++) {
		struct member member = reader_member(hunt->btf, t, i);

		if (strcmp(member.name, hunt->nearest.wanted) == 0) {
			*out = member;
			return true;
		}
		nearest_consider(&hunt->nearest, "", member.name);
		if (!*member.name &&
		    find_member(hunt,
				reader_type(hunt->btf, reader_resolve(hunt->btf, member.type)),
				depth + 1, out)) {
			out->offset += member.offset;
			return true;
		}
	}
	return false;
}

static const struct btf_type *current_type(const struct destination *place)
{
	const struct btf_reader *btf = place->container.btf;

	return reader_type(btf, reader_resolve(btf, place->member.type));
}

/* Counts offsets from the type @id from now on. */
static int enter(struct browser *browser, struct destination *place, uint32_t id, struct error *err)
{
	struct symbol *container = &place->container;
	uint32_t bare = reader_resolve(container->btf, id);
	int ret = 0;

	/* A struct without a tag is known by its typedef. */
	container->id = *reader_name(container->btf, bare) ? bare : id;
	container->name = reader_name(container->btf, container->id);
	container->kind = symbol_kind_of(reader_type(container->btf, container->id));
	if (btf_is_fwd(reader_type(container->btf, bare)))
		ret = resolve_declaration(browser, container, err);
	place->member = (struct member){ .name = place->member.name, .type = container->id };
	return ret;
}

static int refuse(const struct destination *place, const char *what, const char *hint,
		  struct error *err)
{
	auto_free char *type = NULL;

	spell_declaration(place->container.btf, place->member.type, "", &type);
	return fail(err, ENOENT, "%s has no %s%s", type ?: "the type", what, hint);
}

static int step_to_element(struct browser *browser, struct destination *place, uint64_t index,
			   struct error *err)
{
	const struct btf_type *t = current_type(place);
	int64_t size;

	if (btf_is_ptr(t)) {
		int ret = enter(browser, place, t->type, err);

		if (ret)
			return ret;
	} else if (btf_is_array(t) && (index < btf_array(t)->nelems || !btf_array(t)->nelems)) {
		place->member.type = btf_array(t)->type;
	} else {
		return refuse(place, "such element", "", err);
	}
	size = reader_size(place->container.btf, place->member.type);
	place->member.offset += index * 8 * (size > 0 ? size : 0);
	return 0;
}

static int step_to_member(struct browser *browser, struct destination *place, const char *name,
			  struct error *err)
{
	struct hunt hunt = { .nearest.wanted = name };
	struct error what, hint;
	struct member found;
	int ret = 0;

	if (btf_is_ptr(current_type(place)) || btf_is_array(current_type(place)))
		ret = step_to_element(browser, place, 0, err);
	if (ret)
		return ret;
	hunt.btf = place->container.btf;
	if (find_member(&hunt, current_type(place), 0, &found)) {
		found.offset += place->member.offset;
		place->member = found;
		return 0;
	}
	error_set(&what, "member '%s'", name);
	nearest_format(&hunt.nearest, hint.text, sizeof(hint.text));
	return refuse(place, what.text, hint.text, err);
}

int path_follow(struct browser *browser, const struct symbol *start, const char *path,
		struct destination *out, struct error *err)
{
	uint32_t type = start->kind == SYMBOL_VARIABLE ? reader_type(start->btf, start->id)->type :
							 start->id;
	struct path_step step;
	int ret;

	*out = (struct destination){ .container = *start, .member.name = "" };
	ret = enter(browser, out, type, err);
	while (!ret && (ret = type_name_next_step(&path, &step, err)) > 0)
		ret = *step.member ? step_to_member(browser, out, step.member, err) :
				     step_to_element(browser, out, step.index, err);
	return ret;
}
