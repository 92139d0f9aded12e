// SPDX-License-Identifier: MIT
#include "tools/entries/compare.h"

#include <stdio.h>
#include <string.h>

#include "cache/base/limits.h"
#include "cache/lookup/lookup.h"
#include "tools/entries/pairing.h"

#define VARIABLE "variable "
#define IDENTIFIER "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* A named record of either side. */
struct named {
	const char *prefix; /* such as "struct " */
	const char *name;
	bool declared; /* and not defined */
	uint32_t id;
};

typedef VECTOR(struct named) named_list;

struct checker {
	struct comparison *comparison;
	const char *module;
	struct pairing pairing;
	named_list btf_names, ctf_names, per_cpu; /* each sorted */
};

static int compare_names(const void *left, const void *right)
{
	const struct named *a = left, *b = right;
	const int order = strcmp(a->name, b->name);

	if (order)
		return order;
	return strcmp(a->prefix, b->prefix);
}

/* Among equal names, the one that the name should find comes first. */
static int compare_named(const void *left, const void *right)
{
	const struct named *a = left, *b = right;
	const int order = compare_names(a, b);

	if (order)
		return order;
	if (a->declared != b->declared)
		return a->declared - b->declared;
	return (a->id > b->id) - (a->id < b->id);
}

static const struct named *search(const named_list *names, const struct named *wanted)
{
	const struct named *found = vector_search(names, wanted, compare_names);

	while (found && found != names->items && compare_names(found - 1, wanted) == 0)
		found--;
	return found;
}

static struct named describe(const struct btf *btf, uint32_t id)
{
	const struct btf_type *t = btf__type_by_id(btf, id);
	struct named named = { NULL, btf__name_by_offset(btf, t->name_off), btf_is_fwd(t), id };

	if (btf_is_union(t) || (btf_is_fwd(t) && btf_kflag(t)))
		named.prefix = "union ";
	else if (btf_is_struct(t) || btf_is_fwd(t))
		named.prefix = "struct ";
	else if (btf_is_any_enum(t))
		named.prefix = "enum ";
	else if (btf_is_int(t) || btf_is_float(t) || btf_is_typedef(t))
		named.prefix = "";
	else if (btf_is_var(t))
		named.prefix = VARIABLE;
	named.declared |= (btf_is_any_enum(t) && !btf_vlen(t)) ||
			  (btf_is_int(t) && btf_int_bits(t) != t->size * 8);
	return named;
}

static void list_btf_names(struct checker *c)
{
	const struct btf *btf = c->pairing.btf;

	for (uint32_t id = c->pairing.first_id; id < btf__type_cnt(btf); id++) {
		const struct btf_type *t = btf__type_by_id(btf, id);
		struct named named = describe(btf, id);
		bool per_cpu =
			btf_is_datasec(t) && strstr(named.name, ".data..percpu") == named.name;

		if (named.prefix && *named.name)
			xpush(&c->btf_names, named);
		for (uint32_t i = 0; per_cpu && i < btf_vlen(t); i++) {
			named = describe(btf, btf_var_secinfos(t)[i].type);
			if (named.prefix)
				xpush(&c->per_cpu, named);
		}
	}
	vector_sort(&c->btf_names, compare_named);
	vector_sort(&c->per_cpu, compare_named);
}

static const char *prefix_of_kind(int kind)
{
	switch (kind) {
	case CTF_K_STRUCT:
		return "struct ";
	case CTF_K_UNION:
		return "union ";
	case CTF_K_ENUM:
		return "enum ";
	default:
		return "";
	}
}

static void list_ctf_names(struct checker *c)
{
	ctf_dict_t *dict = c->pairing.dict;
	ctf_next_t *next = NULL;
	ctf_id_t id;

	while ((id = ctf_type_next(dict, &next, NULL, true)) != CTF_ERR) {
		const struct named named = {
			.prefix = prefix_of_kind(ctf_type_kind_forwarded(dict, id)),
			.name = ctf_type_name_raw(dict, lookup_unsliced(dict, id)),
			.id = id,
		};

		if (named.name && *named.name && !lookup_is_bitfield(dict, id))
			xpush(&c->ctf_names, named);
	}
	if (next)
		ctf_next_destroy(next);
	vector_sort(&c->ctf_names, compare_named);
}

static void report(struct checker *c, const struct named *named, const char *difference)
{
	char text[2048];

	c->comparison->differences++;
	snprintf(text, sizeof(text), "%s%.200s (BTF type %u): %s", named->prefix, named->name,
		 named->id, difference);
	if (c->comparison->report)
		c->comparison->report(c->comparison->arg, c->module, text);
}

/* libctf parses a name as C. Rust's names, for one, are not. */
static bool is_plain_c(const struct named *named)
{
	static const char *const keywords[] = { "void",	 "struct",   "union",	 "enum",
						"const", "volatile", "restrict", "_Restrict",
						"auto",	 "extern",   "register", "static" };

	for (const char *word = named->name;; word++) {
		size_t length = strspn(word, IDENTIFIER);

		for (size_t i = 0; i < ARRAY_SIZE(keywords); i++) {
			if (length >= strlen(keywords[i]) - 1 &&
			    strncmp(word, keywords[i], length) == 0)
				return false;
		}
		word += length;
		if (!length || *word != ' ' || *named->prefix)
			return length && !*word;
	}
}

static bool is_in_vmlinux(const struct checker *c, const char *name)
{
	ctf_dict_t *parent = ctf_parent_dict(c->pairing.dict);

	return parent && lookup_type(parent, name) != CTF_ERR;
}

/* Returns false if the name need not find this type. */
static bool check_by_name(struct checker *c, const struct named *named)
{
	ctf_dict_t *dict = c->pairing.dict;
	char name[LIMIT_NAME_LENGTH + 16];
	int length = snprintf(name, sizeof(name) - 2, "%s%.*s", named->prefix, LIMIT_NAME_LENGTH,
			      named->name);
	ctf_id_t id, pointer;

	if (!is_plain_c(named) || (named->declared && is_in_vmlinux(c, name)))
		return false;
	id = lookup_type(dict, name);
	memcpy(name + length, " *", sizeof(" *"));
	pointer = ctf_lookup_by_name(dict, name);

	if (id == CTF_ERR)
		report(c, named, "its name finds nothing");
	else if (!pairing_try(&c->pairing, named->id, id))
		report(c, named, c->pairing.difference.text);
	else if (pointer == CTF_ERR || lookup_unsliced(dict, ctf_type_reference(dict, pointer)) !=
					       lookup_unsliced(dict, id))
		report(c, named, "its name with a star does not find a pointer to it");
	return true;
}

/*
 * Structs of one name may be equal, yet each is a type of its own. They keep their order, so @named
 * must come after the CTF type that this returns.
 */
static uint32_t previous_of_same_name(const struct checker *c, const struct named *named)
{
	if (named == c->btf_names.items || compare_names(named - 1, named) ||
	    !btf_is_composite(btf__type_by_id(c->pairing.btf, named->id)))
		return 0;
	return c->pairing.pairs[named[-1].id];
}

/* A type that another's name hides must be there all the same. */
static void check_hidden(struct checker *c, const struct named *named)
{
	const struct named *end = c->ctf_names.items + c->ctf_names.count;
	const struct named *candidate = search(&c->ctf_names, named);
	uint32_t previous = previous_of_same_name(c, named);
	const char *difference = "it is missing";

	if (c->pairing.pairs[named->id])
		return;
	for (; candidate && candidate < end && compare_names(candidate, named) == 0; candidate++) {
		if (candidate->id <= previous)
			continue;
		if (pairing_try(&c->pairing, named->id, candidate->id))
			return;
		difference = c->pairing.difference.text;
	}
	report(c, named, difference);
}

/* @count variables have this name. */
static void check_variable(struct checker *c, const struct named *named, size_t count)
{
	ctf_dict_t *dict = c->pairing.dict, *parent = ctf_parent_dict(dict);
	uint32_t type = btf__type_by_id(c->pairing.btf, named->id)->type;
	bool typed = type && !search(&c->per_cpu, named);
	ctf_id_t id = ctf_lookup_variable(dict, named->name);

	for (size_t i = 1; i < count; i++)
		typed &= btf__type_by_id(c->pairing.btf, named[i].id)->type == type;
	if (!typed && id != CTF_ERR && (!parent || ctf_lookup_variable(parent, named->name) != id))
		report(c, named, "it is per-CPU or ambiguous, and so should have no type");
	else if (typed && id == CTF_ERR)
		report(c, named, "it has no type");
	else if (typed && !pairing_try(&c->pairing, type, id))
		report(c, named, c->pairing.difference.text);
}

static void check_all(struct checker *c)
{
	const struct named *names = c->btf_names.items;
	size_t count = c->btf_names.count;
	auto_vector VECTOR(size_t) hidden = { 0 }; /* indexes of names */

	c->comparison->checked += count;
	for (size_t first = 0, next; first < count; first = next) {
		for (next = first + 1;
		     next < count && compare_names(&names[first], &names[next]) == 0;)
			next++;
		if (strcmp(names[first].prefix, VARIABLE) == 0) {
			check_variable(c, &names[first], next - first);
			continue;
		}
		for (first += check_by_name(c, &names[first]); first < next; first++)
			xpush(&hidden, first);
	}

	if (hidden.count)
		list_ctf_names(c);
	for (size_t i = 0; i < hidden.count; i++)
		check_hidden(c, &names[hidden.items[i]]);
}

static void checker_free(struct checker *c)
{
	vector_free(&c->pairing.queue);
	vector_free(&c->btf_names);
	vector_free(&c->ctf_names);
	vector_free(&c->per_cpu);
}

void compare_types(struct comparison *comparison, const struct btf *btf, ctf_dict_t *dict,
		   const char *module)
{
	cleanup(checker_free) struct checker c = { .comparison = comparison, .module = module };
	const struct btf *base = btf__base_btf(btf);
	size_t kept = base ? btf__type_cnt(base) : 0, own = btf__type_cnt(btf) - kept;

	comparison->pairs.count = kept;
	xreserve(&comparison->pairs, own);
	memset(comparison->pairs.items + kept, 0, own * sizeof(uint32_t));
	c.pairing = (struct pairing){ .btf = btf,
				      .dict = dict,
				      .first_id = base ? btf__type_cnt(base) : 1,
				      .pairs = comparison->pairs.items };
	list_btf_names(&c);
	check_all(&c);
}

void comparison_free(struct comparison *comparison)
{
	vector_free(&comparison->pairs);
}
