// SPDX-License-Identifier: MIT
#include "cache/lookup/query/difference.h"

#include "cache/lookup/query/resolve.h"

struct comparer {
	bool exact;
	const char *member; /* if set, only this field and those inside it count */
	difference_visitor *visit;
	void *arg;
	struct error *err;
};

/* The symbols of one name and kind in one kernel. */
struct namesakes {
	const struct symbol *items;
	size_t count;
};

static void difference_free(struct difference *difference)
{
	outline_free(&difference->old_outline);
	outline_free(&difference->new_outline);
	vector_free(&difference->fields);
}

static bool same_text(const char *a, const char *b)
{
	return strcmp(a ?: "", b ?: "") == 0;
}

static unsigned int compare_fields(const struct comparer *c, const struct field *old,
				   const struct field *new)
{
	uint64_t mask = c->exact ? UINT64_MAX : UINT32_MAX;
	unsigned int changes = 0;

	if (!old || !new)
		return old ? FIELD_REMOVED : FIELD_ADDED;
	if (!old->type && !new->type)
		return (old->enumerator.value ^ new->enumerator.value) & mask ? FIELD_REVALUED : 0;
	if (old->offset != new->offset)
		changes |= FIELD_MOVED;
	if (!same_text(old->type, new->type) || old->bits != new->bits)
		changes |= FIELD_RETYPED;
	return changes | (old->size != new->size ? FIELD_RESIZED : 0);
}

static bool counts(const struct comparer *c, const struct field *field)
{
	size_t length = c->member ? strlen(c->member) : 0;

	if (c->member && (strncmp(field->name, c->member, length) != 0 ||
			  (field->name[length] && field->name[length] != '.')))
		return false;
	return c->exact || field->type || enumerator_fits_ctf(&field->enumerator, field->size);
}

/* Fields mostly keep their order, so the search starts after the last one that was found. */
static const struct field *find_field(const struct outline *outline, const char *name, size_t *next)
{
	for (size_t tried = 0; tried < outline->fields.count; tried++) {
		size_t at = (*next + tried) % outline->fields.count;

		if (strcmp(outline->fields.items[at].name, name) == 0) {
			*next = at + 1;
			return &outline->fields.items[at];
		}
	}
	return NULL;
}

static int list_fields(const struct comparer *c, struct difference *d)
{
	size_t next = 0;
	int ret = 0;

	for_each(old, &d->old_outline.fields) {
		if (!ret && counts(c, old) && !find_field(&d->new_outline, old->name, &next))
			ret = vector_push(&d->fields,
					  (struct field_difference){ old, NULL, FIELD_REMOVED });
	}
	next = 0;
	for_each(new, &d->new_outline.fields) {
		const struct field *old = find_field(&d->old_outline, new->name, &next);
		unsigned int changes = counts(c, new) ? compare_fields(c, old, new) : 0;

		if (!ret && changes)
			ret = vector_push(&d->fields,
					  (struct field_difference){ old, new, changes });
	}
	return ret;
}

/* Returns 1 if the two differ, 0 if not, or a failure. */
static int compare_pair(const struct comparer *c, struct difference *d)
{
	int ret = outline_make(d->old, &d->old_outline) ?: outline_make(d->new, &d->new_outline);

	ret = ret ?: list_fields(c, d);
	if (ret)
		return outline_explain(ret, d->old->name, c->err);
	if (d->fields.count || c->member || d->old->kind == SYMBOL_ENUMERATOR)
		return d->fields.count != 0;
	return d->old_outline.size != d->new_outline.size ||
	       !same_text(d->old_outline.type, d->new_outline.type);
}

static bool in_same_module(const struct symbol *a, const struct symbol *b)
{
	return strcmp(a->unit->name, b->unit->name) == 0;
}

static bool has_module_of(struct namesakes list, const struct symbol *symbol)
{
	for_each(other, &list) {
		if (in_same_module(other, symbol))
			return true;
	}
	return false;
}

/*
 * Looks for @old, unchanged, among the namesakes in its module; or among all, if its module has
 * none now. Returns 0 if it is there. Otherwise leaves the likeliest of them in @best.
 */
static int find_partner(const struct comparer *c, const struct symbol *old, struct namesakes new,
			struct difference *best)
{
	bool at_home = has_module_of(new, old);

	for_each(candidate, &new) {
		cleanup(difference_free) struct difference d = { .old = old, .new = candidate };
		int ret = at_home && !in_same_module(candidate, old) ? 2 : compare_pair(c, &d);

		if (ret <= 0)
			return ret;
		if (ret == 1 && (!best->old || d.fields.count < best->fields.count)) {
			difference_free(best);
			*best = d;
			d = (struct difference){ 0 };
		}
	}
	return 1;
}

static int compare_namesakes(const struct comparer *c, struct namesakes old, struct namesakes new)
{
	auto_vector VECTOR(struct hash) reported = { 0 };

	if (!old.count || !new.count)
		return c->visit(&(struct difference){ .old = old.count ? old.items : NULL,
						      .new = new.count ? new.items : NULL },
				c->arg);

	/* Many modules may have one and the same change, which is reported once. */
	for_each(symbol, &old) {
		cleanup(difference_free) struct difference d = { 0 };
		int ret = find_partner(c, symbol, new, &d);
		struct hash pair[2] = { 0 };
		bool known = false;

		if (ret < 0)
			return ret;
		if (!ret)
			continue;
		if (old.count > 1 &&
		    (outline_fingerprint(d.old, &pair[0]) || outline_fingerprint(d.new, &pair[1])))
			return fail_memory(c->err, symbol->name);
		pair[0] = hash_bytes(pair, sizeof(pair));
		for_each(earlier, &reported)
			known |= hash_equal(earlier, &pair[0]);
		if (known)
			continue;
		ret = vector_push(&reported, pair[0]) ? fail_memory(c->err, symbol->name) :
							c->visit(&d, c->arg);
		if (ret)
			return ret;
	}
	return 0;
}

static int compare_names(const struct symbol *a, const struct symbol *b)
{
	return strcmp(a->name, b->name) ?: (int)a->kind - (int)b->kind;
}

/* vmlinux first, so that it stands for a symbol that was added or removed. */
static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;
	int order = compare_names(a, b) ?: !b->btf->base - !a->btf->base;

	return order ?: strcmp(a->unit->name, b->unit->name) ?: (a->id > b->id) - (a->id < b->id);
}

/* Takes the symbols that are named as @like off the front of @rest. */
static struct namesakes take_namesakes(struct namesakes *rest, const struct symbol *like)
{
	struct namesakes taken = { rest->items, 0 };

	while (taken.count < rest->count && compare_names(&rest->items[taken.count], like) == 0)
		taken.count++;
	if (taken.count)
		*rest = (struct namesakes){ rest->items + taken.count, rest->count - taken.count };
	return taken;
}

static int compare_lists(const struct comparer *c, symbol_list *old_list, symbol_list *new_list)
{
	struct namesakes old = { old_list->items, old_list->count },
			 new = { new_list->items, new_list->count };
	int ret = 0;

	vector_sort(old_list, compare_symbols);
	vector_sort(new_list, compare_symbols);
	while (!ret && (old.count || new.count)) {
		const struct symbol *next =
			!new.count || (old.count && compare_names(old.items, new.items) < 0) ?
				old.items :
				new.items;
		struct namesakes before = take_namesakes(&old, next);

		ret = compare_namesakes(c, before, take_namesakes(&new, next));
	}
	return ret;
}

static int collect(const struct symbol *symbol, void *list)
{
	if (!symbol_is_defined(symbol) ||
	    (symbol->kind == SYMBOL_ENUMERATOR && *reader_name(symbol->btf, symbol->id)))
		return 0;
	return vector_push((symbol_list *)list, *symbol);
}

static int collect_all(struct browser *browser, bool exact, symbol_list *out, struct error *err)
{
	int ret = exact ? browser_read_everything(browser, err) :
			  browser_read_types(browser, NULL, err);

	if (!ret && browser_for_each_symbol(browser, exact ? ALL_KINDS : TYPE_KINDS, collect, out))
		return fail_memory(err, "the comparison");
	return ret;
}

int difference_of_all(struct browser *old, struct browser *new, difference_visitor *visit,
		      void *arg, struct error *err)
{
	const struct comparer c = { browser_is_exact(old) && browser_is_exact(new), NULL, visit,
				    arg, err };
	auto_vector symbol_list before = { 0 }, after = { 0 };
	int ret = collect_all(old, c.exact, &before, err) ?: collect_all(new, c.exact, &after, err);

	return ret ?: compare_lists(&c, &before, &after);
}

/* The one meaning that a script would get. Finding none is no failure here. */
static int collect_named(struct browser *browser, const struct type_name *name, symbol_list *out,
			 struct error *err)
{
	cleanup(meanings_free) meaning_list meanings = { 0 };
	int ret = resolve_name(browser, name, false, &meanings, err);

	if (!ret && symbol_is_defined(&meanings.items[0].symbol) &&
	    vector_push(out, meanings.items[0].symbol))
		return fail_memory(err, name->name);
	if (!ret && !out->count)
		error_set(err, "%s%s is only declared", tag_keyword(name->tag), name->name);
	return ret == -ENOENT ? 0 : ret;
}

static bool has_field(const struct comparer *c, const symbol_list *list)
{
	cleanup(outline_free) struct outline outline = { 0 };
	size_t next = 0;

	return list->count && outline_make(list->items, &outline) == 0 &&
	       find_field(&outline, c->member, &next);
}

int difference_of_name(struct browser *old, struct browser *new, const struct type_name *name,
		       difference_visitor *visit, void *arg, struct error *err)
{
	struct comparer c = { browser_is_exact(old) && browser_is_exact(new), NULL, visit, arg,
			      err };
	auto_vector symbol_list before = { 0 }, after = { 0 };
	int ret = collect_named(old, name, &before, err) ?: collect_named(new, name, &after, err);
	const struct symbol *any = before.count ? before.items : after.items;

	if (ret || !any)
		return ret ?: -ENOENT;
	if (!c.exact && (any->kind == SYMBOL_FUNCTION ||
			 (any->kind == SYMBOL_VARIABLE && reader_is_per_cpu(any->btf, any->id))))
		return fail(err, ENOENT,
			    "%s: an entry holds no functions and no per-CPU variables: name both "
			    "kernels or their BTF",
			    name->name);
	if (*name->path)
		c.member = name->path + (*name->path == '.' ? 1 : 2);
	if (c.member && !has_field(&c, &before) && !has_field(&c, &after))
		return fail(err, ENOENT,
			    "%s has no member '%s' of its own in either kernel: name the struct "
			    "that has it",
			    name->name, c.member);
	return compare_lists(&c, &before, &after);
}
