// SPDX-License-Identifier: MIT
#include "tools/query/print/argument_changes.h"

#include "tools/cli/output.h"
#include "tools/query/print/values.h"

#define LABEL_SIZE 16

static const char *label_of(char out[LABEL_SIZE], int position)
{
	snprintf(out, LABEL_SIZE, "arg%d", position);
	return position == RESULT ? "result" : out;
}

static bool are_spelt_alike(const struct argument_change *change)
{
	auto_free char *old = change->old ? argument_spell(change->old, false) : NULL;
	auto_free char *new = change->new ? argument_spell(change->new, false) : NULL;

	return old && new ? strcmp(old, new) == 0 : false;
}

/* The fields of an sdt probe are listed by their names, which shows any that has moved. */
void argument_changes_print(const argument_changes *changes, enum probe_kind kind)
{
	char label[LABEL_SIZE];

	for_each(change, changes) {
		auto_free char *was = argument_quote(change->old, change->new);
		auto_free char *is = argument_quote(change->new, change->old);

		if (change->effect != UNCHANGED && kind != PROBE_SDT && are_spelt_alike(change))
			print_line("    %-8s %s -> %s", label_of(label, change->position), was, is);
		if (change->new_warning && change->position < D_ARGUMENTS)
			print_line("    warning  %s: %s", label_of(label, change->position),
				   change->new_warning);
	}
}

void argument_changes_to_json(const argument_changes *changes, json_object *to)
{
	static const char *const effects[] = { "unchanged", "doubtful", "changed" };
	json_object *list = json_add_array(to, "arguments");
	char label[LABEL_SIZE];

	for_each(change, changes) {
		auto_free char *was = change->old ? argument_spell(change->old, true) : NULL;
		auto_free char *is = change->new ? argument_spell(change->new, true) : NULL;
		json_object *object = json_add_object(list, NULL);

		json_add_text(object, "name", label_of(label, change->position));
		json_add_text(object, "value", effects[change->effect]);
		json_add_text(object, "old", was);
		json_add_text(object, "new", is);
		json_add_text(object, "warning", change->new_warning);
	}
}

void argument_changes_note_doubts(const char *name, const argument_changes *changes)
{
	char label[LABEL_SIZE];

	for_each(change, changes) {
		auto_free char *was = argument_quote(change->old, change->new);
		auto_free char *is = argument_quote(change->new, change->old);

		complain("%s of %s was %s and is %s, which may hold the same values, and so counts "
			 "as no change",
			 label_of(label, change->position), name, was, is);
	}
}

static const char *out_of_reach(int position)
{
	return position < D_ARGUMENTS ? "" : " (" PAST_D_ARGUMENTS ")";
}

static void print_field(const struct field_change *change)
{
	const struct argument *was = change->old, *is = change->new, *either = change->either;

	if (!was || !is)
		print_line("    %-8s %s: %s, as arg%d%s", is ? "added" : "removed", either->name,
			   either->field->type, either->position, out_of_reach(either->position));
	if (was && is && change->changes & FIELD_RETYPED)
		print_line("    retyped  %s: %s -> %s%s", is->name, was->field->type,
			   is->field->type,
			   strcmp(was->field->type, is->field->type) == 0 ?
				   ", with another size or sign" :
				   "");
	if (was && is && change->changes & FIELD_MOVED)
		print_line(
			"    moved    %s: arg%d -> arg%d%s", is->name, was->position, is->position,
			out_of_reach(was->position > is->position ? was->position : is->position));
}

static void field_to_json(json_object *to, const char *key, const struct argument *argument)
{
	if (!argument) {
		json_add_text(to, key, NULL);
		return;
	}
	to = json_add_object(to, key);
	json_add_text(to, "type", argument->field->type);
	json_add_number(to, "position", argument->position);
}

static void event_to_json(json_object *to, const struct probe *probe, const char *verdict,
			  const field_changes *fields)
{
	json_object *members;

	json_add_text(to, "name", probe->symbol.name);
	json_add_text(to, "kind", probe_provider(probe->kind));
	json_add_text(to, "module", probe->symbol.module);
	json_add_text(to, "change", verdict);
	members = json_add_array(to, "members");
	for_each(field, fields) {
		json_object *object = json_add_object(members, NULL);

		member_changes_to_json(object, field->either->name, field->changes);
		field_to_json(object, "old", field->old);
		field_to_json(object, "new", field->new);
	}
}

bool event_changes_show(const struct probe *old, const struct probe *new, json_object *results)
{
	const bool has_old = old->symbol.name, has_new = new->symbol.name;
	const struct probe *either = has_new ? new : old;
	const char *verdict = has_old ? "removed" : "added";
	auto_vector argument_changes arguments = { 0 };
	auto_vector field_changes fields = { 0 };

	if (has_old && has_new) {
		verdict = "changed";
		fields_compare(old, new, &fields);
		if (!arguments_compare(old, new, &arguments) && !fields.count) {
			argument_changes_note_doubts(new->symbol.name, &arguments);
			return false;
		}
	}
	if (results) {
		json_object *object = json_add_object(results, NULL);

		event_to_json(object, either, verdict, &fields);
		argument_changes_to_json(&arguments, object);
		return true;
	}
	print_line("%-7s %s %s", verdict, probe_provider(either->kind), either->symbol.name);
	for_each(field, &fields)
		print_field(field);
	argument_changes_print(&arguments, either->kind);
	return true;
}
