// SPDX-License-Identifier: MIT
#include "tools/query/difference.h"

#include "tools/kernel/untyped.h"
#include "tools/query/namesakes.h"
#include "tools/query/path.h"
#include "tools/query/resolve.h"
#include "tools/query/shape.h"

struct comparer {
	const struct two_kernels *kernels;
	unsigned int ignored;
	const char *path;	/* NULL unless a name is compared */
	bool has_only_untyped;	/* no definition of the name has a type in either kernel */
	bool has_followed_path; /* to its end, in either kernel, from some definition of the name */
	bool has_retyped_step;	/* the last one that was compared */
	size_t report_count;
	struct error *err;
};

static struct comparer comparer_of(const struct two_kernels *kernels, struct error *err)
{
	return (struct comparer){ kernels,
				  outline_must_ignore(&kernels->old->vmlinux.btf) |
					  outline_must_ignore(&kernels->new->vmlinux.btf),
				  .err = err };
}

static void difference_free(struct difference *difference)
{
	outline_free(&difference->old_outline);
	outline_free(&difference->new_outline);
	vector_free(&difference->fields);
	probe_free(&difference->old_probe);
	probe_free(&difference->new_probe);
	vector_free(&difference->arguments);
}

static int report(struct comparer *c, const struct difference *difference)
{
	c->report_count++;
	return c->kernels->visit(difference, c->kernels->arg);
}

static void add_change(struct difference *d, const struct field *old, const struct field *new,
		       unsigned int changes)
{
	if (changes)
		xpush(&d->fields, (struct field_difference){ old, new, changes });
}

static void compare_fields(struct difference *d, const struct field *old, const struct field *new)
{
	unsigned int changes = 0;

	if (!old || !new || !old->enumerator.name != !new->enumerator.name) {
		add_change(d, old, NULL, old ? FIELD_REMOVED : 0);
		add_change(d, NULL, new, new ? FIELD_ADDED : 0);
		return;
	}
	if (old->shape != new->shape)
		changes |= old->enumerator.name ? FIELD_REVALUED : FIELD_RETYPED;
	if (old->member.offset != new->member.offset)
		changes |= FIELD_MOVED;
	if (old->size != new->size)
		changes |= FIELD_RESIZED;
	add_change(d, old, new, changes);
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
static void compare_inside(struct difference *d, const char *outer)
{
	for_each(old, &d->old_outline.fields) {
		if (name_inside(old, outer) && !outline_find_field(&d->new_outline, old->name))
			compare_fields(d, old, NULL);
	}
	for_each(new, &d->new_outline.fields) {
		if (name_inside(new, outer))
			compare_fields(d, outline_find_field(&d->old_outline, new->name), new);
	}
}

static int make_outlines(const struct comparer *c, struct difference *d)
{
	if (outline_make(d->old, c->ignored, &d->old_outline) ||
	    outline_make(d->new, c->ignored, &d->new_outline))
		return fail_too_large(c->err, d->old->name);
	return 0;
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

	if (difference_lacks_a_type(&d))
		return c->has_only_untyped || has_type(old) || has_type(new) ? report(c, &d) : 0;
	if (old && symbol_is_traced(old) && new) {
		probe_of_symbol(old, &d.old_probe);
		probe_of_symbol(new, &d.new_probe);
		pair.differ |= arguments_compare(&d.old_probe, &d.new_probe, &d.arguments);
	}
	d.is_alike = !pair.differ;
	if (d.is_alike)
		return c->path && old && symbol_is_traced(old) ? report(c, &d) : 0;
	if (!old != !new && (old ?: new)->kind == SYMBOL_BASE)
		return 0;
	if (old && new) {
		if (make_outlines(c, &d))
			return -ERR_LIMIT;
		compare_inside(&d, "");
	}
	return report(c, &d);
}

/* Compares the member at which two paths stand; at their end, also what is within it. */
static int compare_step(struct comparer *c, const struct destination *old,
			const struct destination *new)
{
	cleanup(difference_free) struct difference d = { .old = &old->owner, .new = &new->owner };
	const bool is_last = !strpbrk(old->rest, ".>");

	if (make_outlines(c, &d))
		return -ERR_LIMIT;
	compare_fields(&d, outline_find_field(&d.old_outline, old->field),
		       outline_find_field(&d.new_outline, new->field));
	c->has_retyped_step = d.fields.count && d.fields.items[0].changes & FIELD_RETYPED;
	if (is_last && strcmp(old->field, new->field) == 0)
		compare_inside(&d, old->field);
	return d.fields.count ? report(c, &d) : 0;
}

/* How far a path has been followed in one kernel. */
struct path_cursor {
	struct kernel *kernel;
	const struct symbol *start; /* NULL if the kernel lacks it */
	struct destination place;
	int status; /* as from path_next() */
};

static int follow_to_end(const struct comparer *c, struct path_cursor *cursor)
{
	if (!cursor->start)
		return -ENOENT;
	return path_follow(cursor->kernel, cursor->start, c->path, &cursor->place, c->err);
}

static bool is_at_member(const struct path_cursor *cursor)
{
	return cursor->status > 0 || (cursor->status < 0 && *cursor->place.field);
}

static int compare_steps(struct comparer *c, struct path_cursor *old, struct path_cursor *new)
{
	int ret = 0;

	old->status = path_start(old->kernel, old->start, c->path, &old->place, IGNORED);
	new->status = path_start(new->kernel, new->start, c->path, &new->place, IGNORED);
	if (old->status || new->status)
		return 0;
	do {
		old->status = path_next(old->kernel, &old->place, IGNORED);
		new->status = path_next(new->kernel, &new->place, IGNORED);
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
	auto_free char *name = xstrdup(c->path + strspn(c->path, ".->"));
	struct field was, is;
	unsigned int changes = 0;

	if (outline_value(d.old->btf, old->member, c->ignored, &was) ||
	    outline_value(d.new->btf, new->member, c->ignored, &is))
		return fail_too_large(c->err, d.old->name);
	was.name = is.name = name;
	if (!c->has_retyped_step &&
	    (was.shape != is.shape ||
	     members_differ(d.old->btf, old->member, d.new->btf, new->member)))
		changes |= FIELD_RETYPED;
	if (was.member.offset != is.member.offset && (!has_reported || strchr(c->path, '[')))
		changes |= FIELD_MOVED;
	if (was.size != is.size && !has_reported)
		changes |= FIELD_RESIZED;
	add_change(&d, &was, &is, changes);
	return changes ? report(c, &d) : 0;
}

/* A variable is the first step of a path that starts from it. */
static int compare_starts(struct comparer *c, const struct symbol *old, const struct symbol *new)
{
	struct field was, is;

	if (old->kind != SYMBOL_VARIABLE)
		return 0;
	if (outline_value(old->btf, (struct member){ .type = symbol_type(old) }, c->ignored,
			  &was) ||
	    outline_value(new->btf, (struct member){ .type = symbol_type(new) }, c->ignored, &is))
		return fail_too_large(c->err, old->name);
	return compare_pair((struct pair){ old, new, .differ = was.shape != is.shape }, c);
}

static int compare_paths(struct pair starts, void *arg)
{
	struct comparer *c = arg;
	struct path_cursor old = { .kernel = c->kernels->old, .start = starts.old };
	struct path_cursor new = { .kernel = c->kernels->new, .start = starts.new };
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
	if (symbol_is_defined(symbol) &&
	    !(symbol->kind == SYMBOL_ENUMERATOR && *reader_name(symbol->btf, symbol->id)))
		xpush((symbol_list *)list, with_usual_name(*symbol));
	return 0;
}

static int collect_all(struct kernel *kernel, unsigned int kinds, symbol_list *out,
		       struct error *err)
{
	const int ret = kernel_match_modules(kernel, &(struct module_match){ 0 }, err);

	if (ret)
		return ret;
	part_visit(&kernel->vmlinux, kinds, collect, out);
	kernel_visit_matched(kernel, kinds, collect, out);
	untyped_add_all(kernel, kinds, out);
	return 0;
}

int difference_of_all(const struct two_kernels *kernels, unsigned int kinds, struct error *err)
{
	struct comparer c = comparer_of(kernels, err);
	auto_vector symbol_list old = { 0 }, new = { 0 };
	int ret;

	if (c.ignored & IGNORE_BEYOND_CTF)
		kinds &= TYPE_KINDS;
	ret = collect_all(kernels->old, kinds, &old, err);
	if (ret)
		return ret;
	ret = collect_all(kernels->new, kinds, &new, err);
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
static int collect_named(const struct comparer *c, struct kernel *kernel,
			 const struct question *question, bool everywhere, struct resolution *out)
{
	int ret = resolve_quietly(kernel, question, everywhere, out, c->err);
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
		return resolve_explain_miss(c->kernels->new, question, c->err);
	return fail(c->err, ENOENT, "%s%s is only declared%s", tag_keyword(found->name.tag),
		    found->name.name,
		    c->ignored & IGNORE_BEYOND_CTF ?
			    ", or is what an entry cannot hold: an entry holds no functions, no "
			    "per-CPU variables and no enumerators past 32 bits" :
			    "");
}

int difference_of_name(const struct two_kernels *kernels, const struct question *question,
		       bool everywhere, struct error *err)
{
	auto_vector struct resolution old = { 0 }, new = { 0 };
	struct comparer c = comparer_of(kernels, err);
	int ret = 0;

	/* What one vmlinux has and the other lacks may have moved to a module, or from one. */
	for (int round = everywhere; !ret && round <= 1; round++) {
		ret = collect_named(&c, kernels->old, question, round, &old);
		if (!ret)
			ret = collect_named(&c, kernels->new, question, round, &new);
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
		path_hash_each(kernels->old, &old.symbols, c.path);
		path_hash_each(kernels->new, &new.symbols, c.path);
	}
	ret = namesakes_pair(&old.symbols, &new.symbols, c.ignored, compare_paths, &c, err);
	return ret || c.has_followed_path ? ret : -ENOENT;
}
