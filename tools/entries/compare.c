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

typedef VECTOR(struct named) name_list;

struct walk {
	struct comparison *comparison;
	const char *module;
	struct pairing pairing;
	name_list btf_names, ctf_names, per_cpu; /* each sorted */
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

static const struct named *search(const name_list *names, const struct named *wanted)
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

static int list_btf_names(struct walk *w)
{
	const struct btf *btf = w->pairing.btf;
	int ret = 0;

	for (uint32_t id = w->pairing.first_id; !ret && id < btf__type_cnt(btf); id++) {
		const struct btf_type *t = btf__type_by_id(btf, id);
		struct named named = describe(btf, id);
		bool per_cpu =
			btf_is_datasec(t) && strstr(named.name, ".data..percpu") == named.name;

		if (named.prefix && *named.name)
			ret = vector_push(&w->btf_names, named);
		for (uint32_t i = 0; per_cpu && !ret && i < btf_vlen(t); i++) {
			named = describe(btf, btf_var_secinfos(t)[i].type);
			ret = named.prefix ? vector_push(&w->per_cpu, named) : 0;
		}
	}
	vector_sort(&w->btf_names, compare_named);
	vector_sort(&w->per_cpu, compare_named);
	return ret;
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

static int list_ctf_names(struct walk *w)
{
	ctf_dict_t *dict = w->pairing.dict;
	ctf_next_t *next = NULL;
	ctf_id_t id;
	int ret = 0;

	while (!ret && (id = ctf_type_next(dict, &next, NULL, true)) != CTF_ERR) {
		const struct named named = {
			.prefix = prefix_of_kind(ctf_type_kind_forwarded(dict, id)),
			.name = ctf_type_name_raw(dict, lookup_unsliced(dict, id)),
			.id = id,
		};

		if (named.name && *named.name && !lookup_is_bitfield(dict, id))
			ret = vector_push(&w->ctf_names, named);
	}
	if (next)
		ctf_next_destroy(next);
	vector_sort(&w->ctf_names, compare_named);
	return ret;
}

static void report(struct walk *w, const struct named *named, const char *difference)
{
	char text[1024];

	w->comparison->differences++;
	snprintf(text, sizeof(text), "%s%.200s (BTF type %u): %s", named->prefix, named->name,
		 named->id, difference);
	if (w->comparison->report)
		w->comparison->report(w->comparison->arg, w->module, text);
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

static bool is_in_vmlinux(const struct walk *w, const char *name)
{
	ctf_dict_t *parent = ctf_parent_dict(w->pairing.dict);

	return parent && lookup_type(parent, name) != CTF_ERR;
}

/* Returns false if the name need not find this type. */
static bool check_by_name(struct walk *w, const struct named *named)
{
	ctf_dict_t *dict = w->pairing.dict;
	char name[LIMIT_NAME_LENGTH + 16];
	int length = snprintf(name, sizeof(name) - 2, "%s%.*s", named->prefix, LIMIT_NAME_LENGTH,
			      named->name);
	ctf_id_t id, pointer;

	if (!is_plain_c(named) || (named->declared && is_in_vmlinux(w, name)))
		return false;
	id = lookup_type(dict, name);
	memcpy(name + length, " *", sizeof(" *"));
	pointer = ctf_lookup_by_name(dict, name);

	if (id == CTF_ERR)
		report(w, named, "its name finds nothing");
	else if (!pairing_try(&w->pairing, named->id, id))
		report(w, named, w->pairing.difference);
	else if (pointer == CTF_ERR || lookup_unsliced(dict, ctf_type_reference(dict, pointer)) !=
					       lookup_unsliced(dict, id))
		report(w, named, "its name with a star does not find a pointer to it");
	return true;
}

/*
 * Structs of one name may be equal, yet each is a type of its own. They keep their order, so @named
 * must come after the CTF type that this returns.
 */
static uint32_t previous_of_same_name(const struct walk *w, const struct named *named)
{
	if (named == w->btf_names.items || compare_names(named - 1, named) ||
	    !btf_is_composite(btf__type_by_id(w->pairing.btf, named->id)))
		return 0;
	return w->pairing.pairs[named[-1].id];
}

/* A type that another's name hides must be there all the same. */
static void check_hidden(struct walk *w, const struct named *named)
{
	const struct named *end = w->ctf_names.items + w->ctf_names.count;
	const struct named *candidate = search(&w->ctf_names, named);
	uint32_t previous = previous_of_same_name(w, named);
	const char *difference = "it is missing";

	if (w->pairing.pairs[named->id])
		return;
	for (; candidate && candidate < end && compare_names(candidate, named) == 0; candidate++) {
		if (candidate->id <= previous)
			continue;
		if (pairing_try(&w->pairing, named->id, candidate->id))
			return;
		difference = w->pairing.difference;
	}
	report(w, named, difference);
}

/* @count variables have this name. */
static void check_variable(struct walk *w, const struct named *named, size_t count)
{
	ctf_dict_t *dict = w->pairing.dict, *parent = ctf_parent_dict(dict);
	uint32_t type = btf__type_by_id(w->pairing.btf, named->id)->type;
	bool typed = type && !search(&w->per_cpu, named);
	ctf_id_t id = ctf_lookup_variable(dict, named->name);

	for (size_t i = 1; i < count; i++)
		typed &= btf__type_by_id(w->pairing.btf, named[i].id)->type == type;
	if (!typed && id != CTF_ERR && (!parent || ctf_lookup_variable(parent, named->name) != id))
		report(w, named, "it is per-CPU or ambiguous, and so should have no type");
	else if (typed && id == CTF_ERR)
		report(w, named, "it has no type");
	else if (typed && !pairing_try(&w->pairing, type, id))
		report(w, named, w->pairing.difference);
}

static int check_all(struct walk *w)
{
	const struct named *names = w->btf_names.items;
	size_t count = w->btf_names.count;
	auto_vector VECTOR(size_t) hidden = { 0 }; /* indexes of names */

	w->comparison->checked += count;
	for (size_t first = 0, next; first < count; first = next) {
		for (next = first + 1;
		     next < count && compare_names(&names[first], &names[next]) == 0;)
			next++;
		if (strcmp(names[first].prefix, VARIABLE) == 0) {
			check_variable(w, &names[first], next - first);
			continue;
		}
		for (first += check_by_name(w, &names[first]); first < next; first++) {
			if (vector_push(&hidden, first))
				return -ENOMEM;
		}
	}

	if (hidden.count && list_ctf_names(w))
		return -ENOMEM;
	for (size_t i = 0; i < hidden.count; i++)
		check_hidden(w, &names[hidden.items[i]]);
	return w->pairing.out_of_memory ? -ENOMEM : 0;
}

static void walk_free(struct walk *w)
{
	vector_free(&w->pairing.queue);
	vector_free(&w->btf_names);
	vector_free(&w->ctf_names);
	vector_free(&w->per_cpu);
}

int compare_types(struct comparison *comparison, const struct btf *btf, ctf_dict_t *dict,
		  const char *module)
{
	cleanup(walk_free) struct walk w = { .comparison = comparison, .module = module };
	const struct btf *base = btf__base_btf(btf);
	size_t kept = base ? btf__type_cnt(base) : 0, own = btf__type_cnt(btf) - kept;

	comparison->pairs.count = kept;
	if (vector_reserve(&comparison->pairs, own))
		return -ENOMEM;
	memset(comparison->pairs.items + kept, 0, own * sizeof(uint32_t));
	w.pairing = (struct pairing){ .btf = btf,
				      .dict = dict,
				      .first_id = base ? btf__type_cnt(base) : 1,
				      .pairs = comparison->pairs.items };
	if (list_btf_names(&w))
		return -ENOMEM;
	return check_all(&w);
}

void comparison_free(struct comparison *comparison)
{
	vector_free(&comparison->pairs);
}
