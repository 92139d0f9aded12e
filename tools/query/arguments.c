// SPDX-License-Identifier: MIT
#include "tools/query/arguments.h"

#include <inttypes.h>

#include "cache/lookup/type_name.h"
#include "tools/query/shape.h"

static struct shape shape_of(const struct argument *argument)
{
	struct shape shape;

	if (argument->field)
		return shape_of_field(argument->field);
	shape = shape_of_type(argument->btf, argument->type);
	if (shape_is_plain_char(argument->btf, argument->type))
		shape.sign = SIGN_UNKNOWN;
	return shape;
}

static const struct argument *find_name(const struct probe *probe, const char *name)
{
	for_each(argument, &probe->arguments) {
		if (strcmp(argument->name, name) == 0)
			return argument;
	}
	return NULL;
}

static enum effect effect_of(const struct probe *old, const struct argument *was,
			     const struct probe *new, const struct argument *is)
{
	const bool are_named = *was->name && *is->name;
	const bool is_renamed = are_named && strcmp(was->name, is->name) != 0;
	const struct shape before = shape_of(was), after = shape_of(is);

	if (shapes_differ(before, after, are_named && !is_renamed))
		return CHANGED;
	/* A name that another argument has, or had, shows that they have changed places. */
	if (is_renamed && (find_name(new, was->name) || find_name(old, is->name)))
		return CHANGED;
	if (!before.enum_tag != !after.enum_tag)
		return DOUBTFUL;
	/* The type of a pointer to a struct says what it is, so a new name for it changes nothing.
	 */
	if (!is_renamed || (after.pointers && after.ends_in_struct) ||
	    strcmp(was->name + strspn(was->name, "_"), is->name + strspn(is->name, "_")) == 0)
		return UNCHANGED;
	return DOUBTFUL;
}

struct argument_change argument_compare(const struct probe *old, const struct probe *new,
					int position)
{
	const struct argument *was = probe_argument(old, position),
			      *is = probe_argument(new, position);
	struct argument_change change = { position, was, is,
					  .effect = was || is ? CHANGED : UNCHANGED };

	if (was && is)
		change.effect = effect_of(old, was, new, is);
	if (is && is->warning && !(was && was->warning && strcmp(was->warning, is->warning) == 0))
		change.new_warning = is->warning;
	return change;
}

bool arguments_compare(const struct probe *old, const struct probe *new, argument_changes *out)
{
	bool differ = false;

	for (int position = RESULT;; position++) {
		const struct argument_change change = argument_compare(old, new, position);

		if (position != RESULT && !change.old && !change.new)
			return differ;
		if (change.effect != UNCHANGED || change.new_warning)
			xpush(out, change);
		differ |= change.effect == CHANGED || change.new_warning;
	}
}

char *argument_quote(const struct argument *argument, const struct argument *other)
{
	auto_free char *text = argument ? argument_spell(argument, true) : NULL;
	auto_free char *others = other ? argument_spell(other, true) : NULL, *bare = NULL;

	if (!text)
		return xstrdup(argument ? "too large to print" : "absent");
	if (!others || strcmp(text, others) != 0)
		return xasprintf("'%s'", text);
	if (argument->field)
		return xasprintf("'%s' (%s, size %" PRIu64 ")", text,
				 argument->field->is_signed ? "signed" : "unsigned",
				 argument->field->size);
	bare = shape_spell_bare(argument->btf, argument->type);
	return xasprintf("'%s' (%s)", text, bare);
}

/* The kernel's source and its compiler spell an integer in different ways. */
static bool is_same_spelling(const char *a, const char *b)
{
	struct type_name left, right;

	if (type_name_parse(a, &left, IGNORED) || type_name_parse(b, &right, IGNORED))
		return strcmp(a, b) == 0;
	return left.pointers == right.pointers && left.tag == right.tag &&
	       (left.integer ? left.integer == right.integer : strcmp(left.name, right.name) == 0);
}

static bool is_retyped(const struct event_field *was, const struct event_field *is)
{
	if (shapes_differ(shape_of_field(was), shape_of_field(is), false))
		return true;
	return !was->is_location &&
	       (was->size != is->size || !is_same_spelling(was->type, is->type) ||
		(!was->is_array && was->is_signed != is->is_signed));
}

/* A new name for a system call's parameter is no change, but a field's name is all it goes by. */
static const struct argument *find_partner(const struct argument *own, const struct probe *other)
{
	return other->kind == PROBE_SYSCALL ? probe_argument(other, own->position) :
					      find_name(other, own->name);
}

void fields_compare(const struct probe *old, const struct probe *new, field_changes *out)
{
	for_each(was, &old->arguments) {
		if (!find_partner(was, new))
			xpush(out, (struct field_change){ was, was, NULL, FIELD_REMOVED });
	}
	for_each(is, &new->arguments) {
		const struct argument *was = find_partner(is, old);
		unsigned int changes = was ? 0 : FIELD_ADDED;

		if (was && was->position != is->position)
			changes |= FIELD_MOVED;
		if (was && is_retyped(was->field, is->field))
			changes |= FIELD_RETYPED;
		if (changes)
			xpush(out, (struct field_change){ is, was, is, changes });
	}
}
