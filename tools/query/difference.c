// SPDX-License-Identifier: MIT
#include "tools/query/difference.h"

#include "tools/query/namesakes.h"
#include "tools/query/path.h"
#include "tools/query/resolve.h"
#include "tools/kernel/untyped.h"

struct comparer {
	const struct comparison *comparison;
	unsigned int ignored;
	const char *path;	/* NULL unless a name is compared */
	bool has_only_untyped;	/* no definition of the name has a type in either kernel */
	bool has_followed_path; /* to its end, in either kernel, from some definition of the name */
	bool has_retyped_step;	/* the last one that was compared */
	size_t report_count;
	struct error *err;
};

static struct comparer comparer_of(const struct comparison *comparison, struct error *err)
{
	return (struct comparer){ comparison,
				  outline_must_ignore(&comparison->old->vmlinux.btf) |
					  outline_must_ignore(&comparison->new->vmlinux.btf),
				  .err = err };
}

static void difference_free(struct difference *difference)
{
	outline_free(&difference->old_outline);
	outline_free(&difference->new_outline);
	vector_free(&difference->fields);
}

static int report(struct comparer *c, const struct difference *difference)
{
	c->report_count++;
	return c->comparison->visit(difference, c->comparison->arg);
}

static int add_change(struct difference *d, const struct field *old, const struct field *new,
		      unsigned int changes)
{
	if (!changes)
		return 0;
	return vector_push(&d->fields, (struct field_difference){ old, new, changes });
}

static int compare_fields(struct difference *d, const struct field *old, const struct field *new)
{
	unsigned int changes = 0;

	if (!old || !new || !old->enumerator.name != !new->enumerator.name) {
		if (old && add_change(d, old, NULL, FIELD_REMOVED))
			return -ENOMEM;
		return new ? add_change(d, NULL, new, FIELD_ADDED) : 0;
	}
	if (old->shape != new->shape)
		changes |= old->enumerator.name ? FIELD_REVALUED : FIELD_RETYPED;
	if (old->member.offset != new->member.offset)
		changes |= FIELD_MOVED;
	if (old->size != new->size)
		changes |= FIELD_RESIZED;
	return add_change(d, old, new, changes);
}

/* The name of @field within the member @outer, whose own name is a path; or NULL. */
static const char *name_inside(const struct field *field, const char *outer)
{
	const size_t length = strlen(outer);

	if (!length)
		return field->name;
	if (strncmp(field->name, outer, length) != 0 || field->name[length] != '.')
		return NULL;
	return field->name + length + 1;
}

/* Compares the fields within the member @outer, or all if that is empty. */
static int compare_inside(struct difference *d, const char *outer)
{
	int ret = 0;

	for_each(old, &d->old_outline.fields) {
		if (!ret && name_inside(old, outer) &&
		    !outline_find_field(&d->new_outline, old->name))
			ret = compare_fields(d, old, NULL);
	}
	for_each(new, &d->new_outline.fields) {
		if (!ret && name_inside(new, outer))
			ret = compare_fields(d, outline_find_field(&d->old_outline, new->name),
					     new);
	}
	return ret;
}

static int make_outlines(const struct comparer *c, struct difference *d)
{
	const int ret = outline_make(d->old, c->ignored, &d->old_outline);

	if (ret)
		return ret;
	return outline_make(d->new, c->ignored, &d->new_outline);
}

static bool has_type(const struct symbol *symbol)
{
	return symbol && !symbol_is_untyped(symbol);
}

/*
 * An added or removed base type is not reported: which ones a kernel has depends on its compiler.
 */
static int compare_pair(struct pair pair, void *arg)
{
	const struct symbol *old = pair.old, *new = pair.new;
	struct comparer *c = arg;
	cleanup(difference_free) struct difference d = { old, new,
							 .is_one_of_several =
								 pair.is_one_of_several };
	int ret;

	if (difference_lacks_a_type(&d))
		return c->has_only_untyped || has_type(old) || has_type(new) ? report(c, &d) : 0;
	d.is_alike = !pair.differ;
	if (d.is_alike)
		return c->path && old && symbol_is_traced(old) ? report(c, &d) : 0;
	if ((old && !new && old->kind == SYMBOL_BASE) || (new && !old &&new->kind == SYMBOL_BASE))
		return 0;
	if (old && new) {
		ret = make_outlines(c, &d);
		if (!ret)
			ret = compare_inside(&d, "");
		if (ret)
			return outline_explain(ret, old->name, c->err);
	}
	return report(c, &d);
}

/* Compares the member at which two paths stand; at their end, also what is within it. */
static int compare_step(struct comparer *c, const struct destination *old,
			const struct destination *new)
{
	cleanup(difference_free) struct difference d = { .old = &old->owner, .new = &new->owner };
	const bool is_last = !strpbrk(old->rest, ".>");
	int ret = make_outlines(c, &d);

	if (!ret)
		ret = compare_fields(&d, outline_find_field(&d.old_outline, old->field),
				     outline_find_field(&d.new_outline, new->field));
	c->has_retyped_step = d.fields.count && d.fields.items[0].changes & FIELD_RETYPED;
	if (!ret && is_last && strcmp(old->field, new->field) == 0)
		ret = compare_inside(&d, old->field);
	if (ret || !d.fields.count)
		return outline_explain(ret, old->owner.name, c->err);
	return report(c, &d);
}

/* How far a path has been followed in one kernel. */
struct path_cursor {
	struct browser *browser;
	const struct symbol *start; /* NULL if the kernel lacks it */
	struct destination place;
	int status; /* as from path_next() */
};

static int follow_to_end(const struct comparer *c, struct path_cursor *cursor)
{
	if (!cursor->start)
		return -ENOENT;
	return path_follow(cursor->browser, cursor->start, c->path, &cursor->place, c->err);
}

static bool is_at_member(const struct path_cursor *cursor)
{
	return cursor->status > 0 || (cursor->status < 0 && *cursor->place.field);
}

static int compare_steps(struct comparer *c, struct path_cursor *old, struct path_cursor *new)
{
	struct error unused;
	int ret = 0;

	old->status = path_start(old->browser, old->start, c->path, &old->place, &unused);
	new->status = path_start(new->browser, new->start, c->path, &new->place, &unused);
	if (old->status || new->status)
		return 0;
	do {
		old->status = path_next(old->browser, &old->place, &unused);
		new->status = path_next(new->browser, &new->place, &unused);
		if (is_at_member(old) && is_at_member(new))
			ret = compare_step(c, &old->place, &new->place);
	} while (!ret && old->status > 0 && new->status > 0);
	return ret;
}

/*
 * Compares the values at which the two paths end. That finds what compare_step() cannot: a change
 * behind the last member's typedefs, or in the size of the elements that an index passes over.
 */
static int compare_ends(struct comparer *c, const struct destination *old,
			const struct destination *new, bool has_reported)
{
	cleanup(difference_free) struct difference d = { .old = &old->container,
							 .new = &new->container };
	auto_free char *name = strdup(c->path + strspn(c->path, ".->"));
	struct field was, is;
	unsigned int changes = 0;
	int ret = name ? outline_value(d.old->btf, old->member, c->ignored, &was) : -ENOMEM;

	if (!ret)
		ret = outline_value(d.new->btf, new->member, c->ignored, &is);
	if (ret)
		return outline_explain(ret, d.old->name, c->err);
	was.name = is.name = name;
	if (was.shape != is.shape && !c->has_retyped_step)
		changes |= FIELD_RETYPED;
	if (was.member.offset != is.member.offset && (!has_reported || strchr(c->path, '[')))
		changes |= FIELD_MOVED;
	if (was.size != is.size && !has_reported)
		changes |= FIELD_RESIZED;
	if (add_change(&d, &was, &is, changes))
		return fail_memory(c->err, name);
	return changes ? report(c, &d) : 0;
}

/* A variable is the first step of a path that starts from it. */
static int compare_starts(struct comparer *c, const struct symbol *old, const struct symbol *new)
{
	struct field was, is;
	int ret;

	if (old->kind != SYMBOL_VARIABLE)
		return 0;
	ret = outline_value(old->btf, (struct member){ .type = symbol_type(old) }, c->ignored,
			    &was);
	if (!ret)
		ret = outline_value(new->btf, (struct member){ .type = symbol_type(new) },
				    c->ignored, &is);
	if (ret)
		return outline_explain(ret, old->name, c->err);
	return compare_pair((struct pair){ old, new, .differ = was.shape != is.shape }, c);
}

static int compare_paths(struct pair starts, void *arg)
{
	struct comparer *c = arg;
	struct path_cursor old = { .browser = c->comparison->old, .start = starts.old };
	struct path_cursor new = { .browser = c->comparison->new, .start = starts.new };
	const size_t earlier_reports = c->report_count;
	const int in_old = follow_to_end(c, &old);
	int in_new, ret;

	if (in_old && in_old != -ENOENT)
		return in_old;
	in_new = follow_to_end(c, &new);
	if (in_new && in_new != -ENOENT)
		return in_new;
	if (in_old && in_new)
		return 0;
	c->has_followed_path = true;
	if (!starts.old || !starts.new)
		return compare_pair(starts, c);
	c->has_retyped_step = false;
	ret = compare_starts(c, starts.old, starts.new);
	if (!ret)
		ret = compare_steps(c, &old, &new);
	if (!ret && !in_old && !in_new)
		return compare_ends(c, &old.place, &new.place, c->report_count > earlier_reports);
	if (ret || in_old == in_new || c->report_count > earlier_reports)
		return ret;
	/* In one kernel the path ends early, though no member on the way has changed. */
	if (starts.differ)
		return compare_pair(starts, c);
	return compare_pair((struct pair){ in_old ? NULL : &old.place.owner,
					   in_new ? NULL : &new.place.owner, .differ = true },
			    c);
}

/* Compilers differ in what they call C's own types. */
static struct symbol with_usual_name(struct symbol symbol)
{
	if (symbol.kind == SYMBOL_BASE)
		symbol.name = type_name_usual_spelling(symbol.name) ?: symbol.name;
	return symbol;
}

static int collect(const struct symbol *symbol, void *list)
{
	if (!symbol_is_defined(symbol) ||
	    (symbol->kind == SYMBOL_ENUMERATOR && *reader_name(symbol->btf, symbol->id)))
		return 0;
	return vector_push((symbol_list *)list, with_usual_name(*symbol));
}

static int collect_all(struct browser *browser, unsigned int kinds, symbol_list *out,
		       struct error *err)
{
	int ret = browser_match_modules(browser, &(struct module_match){ 0 }, err);

	if (!ret && (unit_visit(&browser->vmlinux, kinds, collect, out) ||
		     browser_visit_matched(browser, kinds, collect, out)))
		return fail_memory(err, "the comparison");
	if (ret)
		return ret;
	return untyped_add_all(browser, kinds, out, err);
}

int difference_of_all(const struct comparison *comparison, unsigned int kinds, struct error *err)
{
	struct comparer c = comparer_of(comparison, err);
	auto_vector symbol_list old = { 0 }, new = { 0 };
	int ret;

	if (c.ignored & IGNORE_BEYOND_CTF)
		kinds &= TYPE_KINDS;
	ret = collect_all(comparison->old, kinds, &old, err);
	if (ret)
		return ret;
	ret = collect_all(comparison->new, kinds, &new, err);
	if (ret)
		return ret;
	return namesakes_pair(&old, &new, c.ignored, compare_pair, &c, err);
}

static bool is_beyond_ctf(const struct symbol *symbol)
{
	const struct btf_type *t = reader_type(symbol->btf, symbol->id);

	if (symbol->kind == SYMBOL_ENUMERATOR) {
		const struct enumerator found = reader_enumerator(symbol->btf, t, symbol->index);

		return !enumerator_fits_ctf(&found, t);
	}
	return symbol->kind == SYMBOL_FUNCTION || symbol_is_untyped(symbol) ||
	       (symbol->kind == SYMBOL_VARIABLE && reader_is_per_cpu(symbol->btf, symbol->id));
}

/* Leaves in @out the definitions that can be compared. Finding none is no failure here. */
static int collect_named(const struct comparer *c, struct browser *browser,
			 const struct question *question, bool everywhere, struct resolution *out)
{
	int ret = resolve_quietly(browser, question, everywhere, out, c->err);
	size_t kept = 0;

	for_each(symbol, &out->symbols) {
		if (symbol_is_defined(symbol) &&
		    !(c->ignored & IGNORE_BEYOND_CTF && is_beyond_ctf(symbol)))
			out->symbols.items[kept++] = with_usual_name(*symbol);
	}
	out->symbols.count = kept;
	return ret == -ENOENT ? 0 : ret;
}

/* The kinds of the symbols; or 0 if one is a module's. */
static unsigned int kinds_in_vmlinux(const symbol_list *symbols)
{
	unsigned int kinds = 0;

	for_each(symbol, symbols) {
		if (symbol->btf->base)
			return 0;
		kinds |= 1u << symbol->kind;
	}
	return kinds;
}

static bool any_has_type(const symbol_list *symbols)
{
	for_each(symbol, symbols) {
		if (has_type(symbol))
			return true;
	}
	return false;
}

static int explain_miss(const struct comparer *c, const struct question *question,
			const struct reading *found)
{
	if (!found)
		return resolve_explain_miss(c->comparison->new, question, c->err);
	return fail(c->err, ENOENT, "%s%s is only declared%s", tag_keyword(found->name.tag),
		    found->name.name,
		    c->ignored & IGNORE_BEYOND_CTF ?
			    ", or is what an entry cannot hold: an entry holds no functions, no "
			    "per-CPU variables and no enumerators past 32 bits" :
			    "");
}

int difference_of_name(const struct comparison *comparison, const struct question *question,
		       bool everywhere, struct error *err)
{
	cleanup(resolution_free) struct resolution old = { 0 }, new = { 0 };
	struct comparer c = comparer_of(comparison, err);
	int ret = 0;

	/* What one vmlinux has and the other lacks may have moved to a module, or from one. */
	for (int round = everywhere; !ret && round <= 1; round++) {
		ret = collect_named(&c, comparison->old, question, round, &old);
		if (!ret)
			ret = collect_named(&c, comparison->new, question, round, &new);
		if (kinds_in_vmlinux(&old.symbols) == kinds_in_vmlinux(&new.symbols))
			break;
	}
	if (ret)
		return ret;
	if (!old.symbols.count && !new.symbols.count)
		return explain_miss(&c, question, old.reading ?: new.reading);
	c.path = (old.symbols.count ? old.reading : new.reading)->name.path;
	c.has_only_untyped = !any_has_type(&old.symbols) && !any_has_type(&new.symbols);
	if (!*c.path)
		return namesakes_pair(&old.symbols, &new.symbols, c.ignored, compare_pair, &c, err);
	if (old.symbols.count > 1 || new.symbols.count > 1) {
		path_hash_each(comparison->old, &old.symbols, c.path);
		path_hash_each(comparison->new, &new.symbols, c.path);
	}
	ret = namesakes_pair(&old.symbols, &new.symbols, c.ignored, compare_paths, &c, err);
	return ret || c.has_followed_path ? ret : -ENOENT;
}
