// SPDX-License-Identifier: MIT
#include "cache/lookup/query/arguments.h"

#include <stdio.h>

#include "cache/lookup/query/declarator.h"

#define D_ARGUMENTS 10

/* D has no cast to a pointer to a function or an array, nor to a type without a name. */
static int spell_cast(const struct symbol *function, uint32_t type, unsigned int index, char **out)
{
	const struct btf_reader *btf = function->btf;
	cleanup(declarator_free) struct declarator d = { 0 };
	auto_free char *cast = NULL;
	const char *plain = NULL;
	int ret = declarator_make(btf, type, "", &d);

	if (ret)
		return ret;
	if (strpbrk(d.text, "([") || (d.base && !*reader_name(btf, d.base)))
		plain = *d.text ? "void *" : "int";
	else
		ret = declarator_spell(btf, &d,
				       btf->base && d.base >= btf->first_id &&
						       !btf_is_fwd(reader_type(btf, d.base)) ?
					       function->unit->name :
					       NULL,
				       &cast);
	if (!ret && asprintf(out, "(%s)arg%u", plain ?: cast, index) < 0) {
		*out = NULL;
		return -ENOMEM;
	}
	return ret;
}

/* Clears @in_order if this one may take other than one register. */
static int describe(const struct symbol *function, uint32_t type, unsigned int index,
		    bool *in_order, struct argument *out)
{
	const struct btf_reader *btf = function->btf;
	const struct btf_type *t = reader_type(btf, reader_resolve(btf, type));
	int64_t size = reader_size(btf, type);
	bool fits = size > 0 && size <= btf->pointer_size && !btf_is_float(t);

	if (!*in_order)
		out->why_not = "its register depends on how an earlier value is passed";
	else if (!fits || btf_is_composite(t))
		out->why_not = "it is passed by value, and no cast reaches it";
	else if (index >= D_ARGUMENTS)
		out->why_not = "D has only arg0 to arg9";
	*in_order &= fits;
	return spell_declaration(btf, type, "", &out->type) ?:
		       out->why_not			    ? 0 :
				      spell_cast(function, type, index, &out->in_d);
}

int arguments_of(const struct symbol *function, struct arguments *out)
{
	const struct btf_reader *btf = function->btf;
	const struct btf_type *proto = reader_type(btf, reader_type(btf, function->id)->type);
	bool in_order = true;
	int ret = 0;

	if (!btf_is_func_proto(proto))
		return 0;
	if (proto->type)
		ret = describe(function, proto->type, 1, &in_order, &out->result);
	/*
	 * A result that needs more than two registers is written through a hidden first argument.
	 */
	in_order = !proto->type || reader_size(btf, proto->type) <= 2 * (int64_t)btf->pointer_size;
	for (uint32_t i = 0; !ret && i < btf_vlen(proto); i++) {
		const struct btf_param *parameter = btf_params(proto) + i;

		if (!parameter->type) {
			out->is_variadic = true;
			continue;
		}
		ret = vector_push(
			&out->list,
			(struct argument){ .name = reader_string(btf, parameter->name_off) });
		ret = ret   ?:
			      describe(function, parameter->type, i, &in_order,
				       vector_last(&out->list));
	}
	return ret;
}

void arguments_free(struct arguments *arguments)
{
	for_each(argument, &arguments->list) {
		free(argument->type);
		free(argument->in_d);
	}
	vector_free(&arguments->list);
	free(arguments->result.type);
	free(arguments->result.in_d);
}
