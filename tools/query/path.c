// SPDX-License-Identifier: MIT
#include "tools/query/path.h"

#include <stdio.h>

#include "cache/base/reserved.h"
#include "tools/kernel/btf/declarator.h"
#include "tools/kernel/btf/outline.h"
#include "tools/query/hint.h"
#include "tools/query/resolve.h"

static const struct btf_type *current_type(const struct destination *place)
{
	const struct btf_reader *btf = place->container.btf;

	return reader_type(btf, reader_resolve(btf, place->member.type));
}

/* Each type with a name that the path enters owns the members that follow. */
static void note_owner(struct destination *place)
{
	const struct btf_reader *btf = place->container.btf;
	uint32_t id = place->member.type;

	for (uint32_t steps = 0; steps < btf->end_id; steps++) {
		const struct btf_type *t = reader_type(btf, id);

		if (t->name_off && !btf_is_mod(t)) {
			place->owner =
				(struct symbol){ reader_name(btf, id), symbol_kind_of(t),
						 id < btf->first_id ? VMLINUX_NAME :
								      place->container.module,
						 btf, .id = id };
			*place->field = '\0';
		}
		if (!btf_is_mod(t) && !btf_is_typedef(t))
			return;
		id = t->type;
	}
}

/* Counts offsets from the type @id from now on. */
static int enter(struct kernel *kernel, struct destination *place, uint32_t id, struct error *err)
{
	struct symbol *container = &place->container;
	uint32_t bare = reader_resolve(container->btf, id);
	int ret = 0;

	/* A struct without a tag is known by its typedef. */
	container->id = *reader_name(container->btf, bare) ? bare : id;
	container->name = reader_name(container->btf, container->id);
	container->kind = symbol_kind_of(reader_type(container->btf, container->id));
	if (btf_is_fwd(reader_type(container->btf, bare)))
		ret = resolve_declaration(kernel, container, err);
	place->member = (struct member){ .name = place->member.name, .type = container->id };
	return ret;
}

static int refuse(const struct destination *place, const char *what, const char *name,
		  struct error *err)
{
	auto_free char *type = spell_declaration(place->container.btf, place->member.type, "", 0);

	return fail(err, ENOENT, "%s has no %s '%s'", type ?: "the type", what, name);
}

static int step_to_element(struct kernel *kernel, struct destination *place, uint64_t index,
			   struct error *err)
{
	const struct btf_type *t = current_type(place);
	char number[VALUE_TEXT_SIZE];
	int64_t size;
	int ret = 0;

	note_owner(place);
	if (btf_is_ptr(t))
		ret = enter(kernel, place, t->type, err);
	else if (btf_is_array(t) && (index < btf_array(t)->nelems || !btf_array(t)->nelems))
		place->member.type = btf_array(t)->type;
	else
		ret = refuse(place, "element",
			     spell_value(number, &(struct enumerator){ .value = index }), err);
	if (ret) {
		*place->field = '\0';
		return ret;
	}
	size = reader_size(place->container.btf, place->member.type);
	place->member.offset += index * 8 * (size > 0 ? size : 0);
	return 0;
}

static int step_to_member(struct kernel *kernel, struct destination *place, const char *name,
			  struct error *err)
{
	struct hints hints = { .wanted = name };
	struct walk walk = { .expands = true };
	struct row row;
	size_t used;
	int ret = 0;

	if (btf_is_ptr(current_type(place)) || btf_is_array(current_type(place)))
		ret = step_to_element(kernel, place, 0, err);
	if (ret)
		return ret;
	if (!btf_is_composite(current_type(place))) {
		*place->field = '\0';
		return refuse(place, "member", name, err);
	}
	note_owner(place);
	used = strlen(place->field);
	snprintf(place->field + used, sizeof(place->field) - used, "%s%s", used ? "." : "", name);
	walk.btf = place->container.btf;
	row = walk_start(&walk, place->member);
	if (row_find_member(&row, name, &place->member))
		return 0;
	ret = refuse(place, "member", name, err);
	hints_consider_members(&hints, walk.btf, place->member.type);
	hints_append(&hints, err);
	return ret;
}

int path_start(struct kernel *kernel, const struct symbol *start, const char *path,
	       struct destination *out, struct error *err)
{
	const bool is_variable = start->kind == SYMBOL_VARIABLE;
	struct path_step step;
	int ret;

	*out = (struct destination){
		.rest = path, .container = *start, .member.name = "", .owner = *start
	};
	if (symbol_is_untyped(start))
		return fail(err, ENOENT,
			    "%s is a variable, but the BTF lacks its type: start the path from the "
			    "struct that the kernel's source gives it",
			    start->name);
	ret = enter(kernel, out, is_variable ? symbol_type(start) : start->id, err);
	if (!*out->container.name) {
		out->container.name = out->member.name = start->name;
		out->container.kind = start->kind;
	}
	/* `page[4].flags` asks for a member of the type, whichever element that is. */
	while (!ret && !is_variable && *out->rest == '[' && btf_is_composite(current_type(out)))
		ret = type_name_next_step(&out->rest, &step, err) < 0 ? -ERR_MALFORMED : 0;
	return ret;
}

int path_next(struct kernel *kernel, struct destination *place, struct error *err)
{
	struct path_step step;
	int ret;

	while ((ret = type_name_next_step(&place->rest, &step, err)) > 0) {
		if (*step.member) {
			ret = step_to_member(kernel, place, step.member, err);
			return ret ? ret : 1;
		}
		ret = step_to_element(kernel, place, step.index, err);
		if (ret)
			break;
	}
	return ret;
}

int path_follow(struct kernel *kernel, const struct symbol *start, const char *path,
		struct destination *out, struct error *err)
{
	int ret = path_start(kernel, start, path, out, err);

	if (ret)
		return ret;
	do
		ret = path_next(kernel, out, err);
	while (ret > 0);
	return ret;
}

static uint64_t hash_of_path(struct kernel *kernel, const struct symbol *start, const char *path)
{
	struct destination place;
	struct field step;
	uint64_t hash = 0;

	if (path_start(kernel, start, path, &place, IGNORED))
		return 0;
	while (path_next(kernel, &place, IGNORED) > 0 &&
	       outline_value(place.container.btf, place.member, 0, &step) == 0) {
		const uint64_t facts[] = { step.shape, step.member.offset, step.size };

		hash = hash_mix(hash, facts, sizeof(facts));
	}
	return hash;
}

void path_hash_each(struct kernel *kernel, symbol_list *symbols, const char *path)
{
	for (size_t i = 0; *path && i < symbols->count; i++)
		symbols->items[i].path_hash = hash_of_path(kernel, &symbols->items[i], path);
}
