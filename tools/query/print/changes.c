// SPDX-License-Identifier: MIT
#include "tools/query/print/changes.h"

#include <inttypes.h>

#include "cache/base/reserved.h"
#include "tools/cli/output.h"
#include "tools/kernel/btf/declarator.h"
#include "tools/query/print/argument_changes.h"
#include "tools/query/print/values.h"

#define POSITION_SIZE 48

static const char *verdict(const struct difference *difference)
{
	if (!difference->old)
		return "added";
	if (!difference->new)
		return "removed";
	return difference_lacks_a_type(difference) ? "unknown" : "changed";
}

bool changes_probes_differ(const struct side_probes *probes)
{
	const char *old = probes->old.description, *new = probes->new.description;

	if (probes->old.traceable == TRACEABLE_UNKNOWN ||
	    probes->new.traceable == TRACEABLE_UNKNOWN)
		return false;
	if (!old || !new)
		return old != new;
	return strncmp(old, new, strcspn(old, ":") + 1) != 0 ||
	       strcmp(strchr(strchr(old, ':') + 1, ':'), strchr(strchr(new, ':') + 1, ':')) != 0;
}

void changes_print_heading(const struct difference *difference)
{
	const struct symbol *symbol = difference->new ?: difference->old;
	bool in_module = strcmp(symbol->module, VMLINUX_NAME) != 0;

	print_line("%-7s %s %s%s%s%s", verdict(difference), symbol_kind_name(symbol->kind),
		   in_module ? symbol->module : "", in_module ? "`" : "", symbol->name,
		   difference->is_one_of_several ? " (one of several of that name)" : "");
}

static char *spell_type(const struct symbol *owner, uint32_t type)
{
	return spell_declaration(owner->btf, type, "", 0);
}

/* NULL for a symbol that is a type by itself, and for one that has none. */
static char *spell_type_of(const struct symbol *symbol)
{
	if (symbol_type(symbol) == symbol->id)
		return NULL;
	return spell_declaration(symbol->btf, symbol_type(symbol), "",
				 symbol->kind == SYMBOL_TRACEPOINT ? SPELL_TRACEPOINT : 0);
}

/* "signed" or "unsigned" for an integer, with or without qualifiers; otherwise NULL. */
static const char *sign_of(const struct symbol *owner, uint32_t type)
{
	const struct btf_type *t = reader_type(owner->btf, reader_resolve(owner->btf, type));

	if (!btf_is_int(t))
		return NULL;
	return btf_int_encoding(t) & BTF_INT_SIGNED ? "signed" : "unsigned";
}

/* Two types that differ may be spelt alike. */
static void print_hidden_change(const struct difference *d, uint32_t old_type, uint32_t new_type)
{
	const char *old = sign_of(d->old, old_type), *new = sign_of(d->new, new_type);

	if (old && new)
		print_line("    sign     %s -> %s", old, new);
	else
		print_line("             (in the sign of a char, or in a type without a name)");
}

static const char *position(char out[POSITION_SIZE], const struct member *member)
{
	int length = snprintf(out, POSITION_SIZE, "%" PRIu64, member->offset / 8);

	if (member->bits)
		snprintf(out + length, POSITION_SIZE - length, " bit %" PRIu64, member->offset % 8);
	return out;
}

static const char *width(char out[POSITION_SIZE], const struct member *member)
{
	snprintf(out, POSITION_SIZE, ":%u", member->bits);
	return member->bits ? out : "";
}

static void print_lone_field(const char *what, const struct symbol *owner,
			     const struct field *field)
{
	auto_free char *type = spell_type(owner, field->member.type);
	char bits[POSITION_SIZE], number[POSITION_SIZE];

	if (field->enumerator.name)
		print_line("    %-8s %s = %s", what, field->name,
			   spell_value(number, &field->enumerator));
	else
		print_line("    %-8s %s: %s%s, at offset %s", what, field->name, type ?: "...",
			   width(bits, &field->member), position(number, &field->member));
}

static void print_retyped(const struct difference *d, const struct field *old,
			  const struct field *new)
{
	auto_free char *was = spell_type(d->old, old->member.type);
	auto_free char *is = spell_type(d->new, new->member.type);
	char before[POSITION_SIZE], after[POSITION_SIZE];

	print_line("    retyped  %s: %s%s -> %s%s", new->name, was ?: "...",
		   width(before, &old->member), is ?: "...", width(after, &new->member));
	if (was && is && strcmp(was, is) == 0 && old->member.bits == new->member.bits)
		print_hidden_change(d, old->member.type, new->member.type);
}

static void print_changed_field(const struct difference *d, const struct field *old,
				const struct field *new, unsigned int changes)
{
	char before[POSITION_SIZE], after[POSITION_SIZE];

	if (changes & FIELD_RETYPED)
		print_retyped(d, old, new);
	if (changes & FIELD_MOVED)
		print_line("    moved    %s: offset %s -> %s", new->name,
			   position(before, &old->member), position(after, &new->member));
	if (changes & FIELD_RESIZED)
		print_line("    resized  %s: size %" PRId64 " -> %" PRId64, new->name, old->size,
			   new->size);
	if (changes & FIELD_REVALUED)
		print_line("    value    %s: %s -> %s", new->name,
			   spell_value(before, &old->enumerator),
			   spell_value(after, &new->enumerator));
}

static void print_own_type(const struct difference *d)
{
	auto_free char *was = spell_type_of(d->old), *is = spell_type_of(d->new);

	if (was && is) {
		print_line("    was      %s", was);
		print_line("    is       %s", is);
	}
	if (d->new->kind == SYMBOL_BASE || (was && is && strcmp(was, is) == 0))
		print_hidden_change(d, symbol_type(d->old), symbol_type(d->new));
}

static void print_side(const char *label, const struct symbol *symbol,
		       const struct clauses *clauses)
{
	auto_free char *type = spell_type_of(symbol);

	if (!symbol_is_untyped(symbol))
		print_line("    %-8s %s", label, type ? type : "...");
	else if (symbol->kind == SYMBOL_VARIABLE)
		print_line("    %-8s there, but the BTF lacks its type", label);
	else if (clauses->description)
		print_line("    %-8s there as %s, but the BTF lacks its prototype", label,
			   clauses->description);
	else
		print_line("    %-8s there without a probe, but the BTF lacks its prototype",
			   label);
}

void changes_print_details(const struct difference *d, const struct side_probes *probes)
{
	const struct symbol *symbol = d->old ? d->old : d->new;
	const bool shows_sides = difference_lacks_a_type(d) ||
				 (d->is_one_of_several && symbol_type(symbol) != symbol->id);

	if (shows_sides && d->old)
		print_side("was", d->old, &probes->old);
	if (shows_sides && d->new)
		print_side("is", d->new, &probes->new);
	if (!d->old || !d->new)
		return;
	if (changes_probes_differ(probes))
		print_line("    probe    %s -> %s",
			   probes->old.description ? probes->old.description : "none",
			   probes->new.description ? probes->new.description : "none");
	if (d->old_outline.shape != d->new_outline.shape)
		print_own_type(d);
	if (d->old_outline.size != d->new_outline.size)
		print_line("    size     %" PRId64 " -> %" PRId64, d->old_outline.size,
			   d->new_outline.size);
	for_each(field, &d->fields) {
		if (field->old && field->new)
			print_changed_field(d, field->old, field->new, field->changes);
		else if (field->old)
			print_lone_field("removed", d->old, field->old);
		else if (field->new)
			print_lone_field("added", d->new, field->new);
	}
	argument_changes_print(&d->arguments, d->new_probe.kind);
}

static void sign_to_json(json_object *to, const struct symbol *owner, uint32_t type)
{
	const char *sign = sign_of(owner, type);

	if (sign)
		json_add_flag(to, "signed", strcmp(sign, "signed") == 0);
}

static void field_to_json(json_object *to, const char *key, const struct symbol *owner,
			  const struct field *field)
{
	auto_free char *type = field ? spell_type(owner, field->member.type) : NULL;

	if (!field) {
		json_add_text(to, key, NULL);
	} else if (field->enumerator.name) {
		value_to_json(json_add_object(to, key), &field->enumerator);
	} else {
		to = json_add_object(to, key);
		json_add_text(to, "type", type);
		position_to_json(to, field->member.offset, field->member.bits);
		size_to_json(to, field->size);
		sign_to_json(to, owner, field->member.type);
	}
}

static void side_to_json(json_object *to, const struct symbol *symbol,
			 const struct clauses *clauses)
{
	auto_free char *type = spell_type_of(symbol);

	json_add_text(to, "module", symbol->module);
	json_add_text(to, "type", type);
	size_to_json(to, symbol_is_untyped(symbol) ? -1 :
						     reader_size(symbol->btf, symbol_type(symbol)));
	sign_to_json(to, symbol, symbol_type(symbol));
	if (strbuf_length(&clauses->text) &&
	    (symbol_is_untyped(symbol) || clauses->traceable != TRACEABLE_UNKNOWN))
		json_add_text(to, "probe", clauses->description);
}

void changes_to_json(const struct difference *difference, const struct side_probes *probes,
		     json_object *to)
{
	json_object *fields;

	symbol_to_json(to, difference->new ?: difference->old);
	json_add_text(to, "change", verdict(difference));
	if (difference->is_one_of_several)
		json_add_flag(to, "one_of_several", true);
	if (!difference->old || !difference->new)
		return;
	side_to_json(json_add_object(to, "old"), difference->old, &probes->old);
	side_to_json(json_add_object(to, "new"), difference->new, &probes->new);
	if (symbol_is_traced(difference->new))
		argument_changes_to_json(&difference->arguments, to);
	fields = json_add_array(to, "members");
	for_each(field, &difference->fields) {
		json_object *object = json_add_object(fields, NULL);

		member_changes_to_json(object, (field->new ?: field->old)->name, field->changes);
		field_to_json(object, "old", difference->old, field->old);
		field_to_json(object, "new", difference->new, field->new);
	}
}
