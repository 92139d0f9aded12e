// SPDX-License-Identifier: MIT
#include "cache/convert/variables.h"

#include <bpf/btf.h>
#include <string.h>

#include "cache/base/limits.h"

static int compare_names(const void *left, const void *right)
{
	const struct variable *a = left, *b = right;

	return strncmp(a->name, b->name, LIMIT_NAME_LENGTH + 1);
}

/* qsort() need not be stable, and the bytes must not depend on it. */
static int compare_variables(const void *left, const void *right)
{
	const struct variable *a = left, *b = right;
	const int order = compare_names(a, b);

	if (order)
		return order;
	return (a->name_offset > b->name_offset) - (a->name_offset < b->name_offset);
}

static int add(variable_list *out, const struct btf *btf, const struct btf_type *t, uint32_t type)
{
	struct variable variable = { btf__name_by_offset(btf, t->name_off), t->name_off, type };

	return btf_is_var(t) && *variable.name ? vector_push(out, variable) : 0;
}

/* A per-CPU variable is listed again with another type, which makes its name ambiguous. */
static int add_per_cpu(variable_list *out, const struct btf *btf, const struct btf_type *section)
{
	int ret = 0;

	if (strncmp(btf__name_by_offset(btf, section->name_off), PER_CPU_SECTION,
		    strlen(PER_CPU_SECTION)) != 0)
		return 0;
	for (uint32_t i = 0; !ret && i < btf_vlen(section); i++)
		ret = add(out, btf, btf__type_by_id(btf, btf_var_secinfos(section)[i].type), 0);
	return ret;
}

int variables_collect(const struct parsed_btf *parsed, variable_list *out)
{
	size_t count, kept = 0;
	struct variable *all;

	for_each_data_id(id, parsed) {
		const struct btf_type *t;

		if (parsed_kind(parsed, id) != BTF_KIND_VAR &&
		    parsed_kind(parsed, id) != BTF_KIND_DATASEC)
			continue;
		t = btf__type_by_id(parsed->btf, id);
		if (btf_is_var(t) ? add(out, parsed->btf, t, t->type) :
				    add_per_cpu(out, parsed->btf, t))
			return -ENOMEM;
	}
	vector_sort(out, compare_variables);
	all = out->items;
	count = out->count;

	for (size_t first = 0, next; first < count; first = next) {
		bool agree = true;

		for (next = first + 1; next < count && compare_names(&all[first], &all[next]) == 0;
		     next++)
			agree &= all[next].type == all[first].type;
		if (agree && all[first].type)
			all[kept++] = all[first];
	}
	out->count = kept;
	return 0;
}
