// SPDX-License-Identifier: MIT
#include "tools/query/namesakes.h"

#include "cache/source/hash.h"
#include "tools/cli/name_list.h"

/* Thousands of structs may share a name, so each is held against only so many of the others. */
#define MAX_CANDIDATES 32

struct item {
	const struct symbol *symbol;
	uint64_t fingerprint;
	uint64_t names;		/* a hash of the names of a function's parameters */
	struct outline outline; /* once it has been needed */
	struct item *partner;
	bool is_repeat; /* another item says all that this one would */
};

/* The namesakes of one kernel. */
struct side {
	const struct symbol *next, *end; /* those of later names */
	VECTOR(struct item) items;
	VECTOR(struct item *) sorted;
};

/* What two items must have in common to be paired. */
enum key {
	SAME_MODULE = 1,
	SAME_DEFINITION = 2,
	SAME_PARTNER = 4,
	SIMILAR_FIELDS = 8,
	SAME_NAMES = 16,
};

struct pairing {
	struct side old, new;
	unsigned int ignored;
	int status;
};

static int compare_keys(const struct item *a, const struct item *b, unsigned int key)
{
	int order = key & SAME_MODULE ? strcmp(a->symbol->module, b->symbol->module) : 0;

	if (!order && key & SAME_DEFINITION)
		order = compare_numbers(&a->fingerprint, &b->fingerprint);
	if (!order && key & SAME_NAMES)
		order = compare_numbers(&a->names, &b->names);
	if (!order && key & SAME_PARTNER && a->partner && b->partner)
		order = compare_keys(a->partner, b->partner, key & ~SAME_PARTNER);
	return order;
}

/* Among equals, those that have a partner come first, and otherwise the order stays. */
static int compare_items(const void *left, const void *right, void *key)
{
	const struct item *a = *(struct item *const *)left, *b = *(struct item *const *)right;
	const int order = compare_keys(a, b, *(unsigned int *)key);

	if (order)
		return order;
	if (!a->partner != !b->partner)
		return a->partner ? -1 : 1;
	return (a > b) - (a < b);
}

enum selection {
	SELECT_SINGLE = 1,
	SELECT_PAIRED = 2
};

static void sort_side(struct side *side, unsigned int selection, unsigned int key)
{
	side->sorted.count = 0;
	for_each(item, &side->items) {
		if (!item->is_repeat && selection & (item->partner ? SELECT_PAIRED : SELECT_SINGLE))
			xpush(&side->sorted, item);
	}
	if (side->sorted.count > 1)
		qsort_r(side->sorted.items, side->sorted.count, sizeof(struct item *),
			compare_items, &key);
}

static const struct outline *outline_of(struct pairing *p, struct item *item)
{
	if (!p->status && !item->outline.symbol.name)
		p->status = outline_make(item->symbol, p->ignored, &item->outline);
	return &item->outline;
}

/* The share of their fields that the two have in common. One that has changed counts half. */
static double similarity(const struct outline *a, const struct outline *b)
{
	size_t shared = 0;

	for_each(field, &a->fields) {
		const struct field *other = outline_find_field(b, field->name);

		if (other)
			shared += other->shape == field->shape ? 2 : 1;
	}
	return shared ? (double)shared / (double)(a->fields.count + b->fields.count) : 0;
}

/* Brings the candidate that is most like @old to @first. Returns false if none is like it. */
static bool choose_similar(struct pairing *p, struct item *old, size_t first, unsigned int key)
{
	struct item **candidates = p->new.sorted.items + first, **best = NULL, *chosen;
	double highest = 0.3; /* less may be chance, since names such as "list" are common */

	for (size_t i = 0; i < MAX_CANDIDATES && (first + i < p->new.sorted.count) &&
			   compare_keys(old, candidates[i], key) == 0;
	     i++) {
		const double found = similarity(outline_of(p, old), outline_of(p, candidates[i]));

		if (found > highest) {
			highest = found;
			best = &candidates[i];
		}
	}
	if (!best)
		return false;
	chosen = *best;
	*best = candidates[0];
	candidates[0] = chosen;
	return true;
}

static void pair_by(struct pairing *p, unsigned int key)
{
	size_t next = 0;

	sort_side(&p->old, SELECT_SINGLE, key);
	sort_side(&p->new, SELECT_SINGLE, key);
	for_each(old, &p->old.sorted) {
		while (next < p->new.sorted.count &&
		       compare_keys(*old, p->new.sorted.items[next], key) > 0)
			next++;
		if (next == p->new.sorted.count ||
		    compare_keys(*old, p->new.sorted.items[next], key) < 0 ||
		    (key & SIMILAR_FIELDS && !choose_similar(p, *old, next, key)))
			continue;
		(*old)->partner = p->new.sorted.items[next++];
		(*old)->partner->partner = *old;
	}
}

/* Marks each item that has the @key of an earlier one, if it is among the @selection. */
static void mark_repeats(struct side *side, unsigned int selection, unsigned int key)
{
	sort_side(side, selection | SELECT_PAIRED, key);
	for (size_t i = 1; i < side->sorted.count; i++) {
		struct item *item = side->sorted.items[i];

		item->is_repeat = selection & (item->partner ? SELECT_PAIRED : SELECT_SINGLE) &&
				  compare_keys(item, side->sorted.items[i - 1], key) == 0;
	}
}

/* From the surest sign that two are the same thing to the weakest. */
static void find_partners(struct pairing *p, enum symbol_kind kind)
{
	const bool is_type = 1u << kind & (TYPE_KINDS | KINDS(ENUMERATOR));
	const unsigned int repeat = is_type ? SAME_DEFINITION : SAME_DEFINITION | SAME_MODULE;

	pair_by(p, SAME_MODULE | SAME_DEFINITION | SAME_NAMES);
	pair_by(p, SAME_MODULE | SAME_DEFINITION);
	pair_by(p, SAME_MODULE | SIMILAR_FIELDS);
	pair_by(p, SAME_MODULE);
	pair_by(p, SAME_DEFINITION);
	mark_repeats(&p->old, SELECT_SINGLE, repeat);
	mark_repeats(&p->new, SELECT_SINGLE, repeat);
	pair_by(p, SIMILAR_FIELDS);
	pair_by(p, 0);
	mark_repeats(&p->old, SELECT_PAIRED, SAME_DEFINITION | SAME_NAMES | SAME_PARTNER);
}

static int compare_names(const struct symbol *a, const struct symbol *b)
{
	const int order = strcmp(a->name, b->name);

	if (order)
		return order;
	return (int)a->kind - (int)b->kind;
}

static void empty_side(struct side *side)
{
	for_each(item, &side->items)
		outline_free(&item->outline);
	side->items.count = side->sorted.count = 0;
}

static uint64_t hash_of_names(const struct symbol *symbol)
{
	const struct btf_type *t = reader_type(symbol->btf, symbol_type(symbol));
	uint64_t hash = 0;

	for (uint32_t i = 0; btf_is_func_proto(t) && i < btf_vlen(t); i++) {
		const char *name = reader_string(symbol->btf, btf_params(t)[i].name_off);

		hash = hash_mix(hash, name, strlen(name));
	}
	return hash;
}

static void take_namesakes(struct pairing *p, struct side *side, const struct symbol *like)
{
	empty_side(side);
	for (; !p->status && side->next != side->end && compare_names(side->next, like) == 0;
	     side->next++) {
		struct item item = { .symbol = side->next };

		p->status = outline_fingerprint(item.symbol, p->ignored, &item.fingerprint);
		item.names = hash_of_names(item.symbol);
		xpush(&side->items, item);
	}
}

static int compare_with_item(const void *symbol, const void *item)
{
	return symbol_compare(symbol, ((const struct item *)item)->symbol);
}

static int compare_module_with_item(const void *symbol, const void *item)
{
	struct symbol key = *(const struct symbol *)symbol;

	key.id = ((const struct item *)item)->symbol->id;
	return compare_with_item(&key, item);
}

/* A namesake without a type may be any of those that have found no partner in its module. */
static struct pair pair_of_single(const struct symbol *single, const struct side *other,
				  bool is_old)
{
	const struct symbol key = { single->name, single->kind, single->module, single->btf,
				    .id = 0 };
	const struct item *found = vector_search(&other->items, &key, compare_with_item);
	const struct symbol *untyped =
		found && symbol_is_untyped(found->symbol) ? found->symbol : NULL;

	return (struct pair){ is_old ? single : untyped, is_old ? untyped : single, .differ = true,
			      .is_one_of_several =
				      !untyped && vector_search(&other->items, &key,
								compare_module_with_item) };
}

static int visit_pairs(const struct pairing *p, pair_visitor *visit, void *arg)
{
	int ret = 0;

	for_each(old, &p->old.items) {
		const struct item *new = old->partner;
		struct pair pair;

		if (ret || old->is_repeat)
			continue;
		if (new)
			pair = (struct pair){ old->symbol, new->symbol,
					      .differ = new->fingerprint != old->fingerprint };
		else
			pair = pair_of_single(old->symbol, &p->new, true);
		ret = visit(pair, arg);
	}
	for_each(new, &p->new.items) {
		if (!ret && !new->is_repeat && !new->partner)
			ret = visit(pair_of_single(new->symbol, &p->old, false), arg);
	}
	return ret;
}

static struct side side_of(symbol_list *list)
{
	vector_sort(list, symbol_compare);
	return (struct side){ .next = list->items,
			      .end = list->count ? list->items + list->count : list->items };
}

static void side_free(struct side *side)
{
	empty_side(side);
	vector_free(&side->items);
	vector_free(&side->sorted);
}

int namesakes_pair(symbol_list *old, symbol_list *new, unsigned int ignored, pair_visitor *visit,
		   void *arg, struct error *err)
{
	struct pairing p = { side_of(old), side_of(new), .ignored = ignored };
	int ret = 0;

	while (!ret && (p.old.next != p.old.end || p.new.next != p.new.end)) {
		const struct symbol *first = p.old.next;

		if (first == p.old.end ||
		    ((p.new.next != p.new.end) && compare_names(p.new.next, first) < 0))
			first = p.new.next;
		take_namesakes(&p, &p.old, first);
		take_namesakes(&p, &p.new, first);
		if (!p.status)
			find_partners(&p, first->kind);
		if (p.status)
			ret = fail_too_large(err, first->name);
		else
			ret = visit_pairs(&p, visit, arg);
	}
	side_free(&p.old);
	side_free(&p.new);
	return ret;
}
