// SPDX-License-Identifier: MIT
#include "tools/query/print/event_changes.h"

#include "tools/cli/output.h"

/* One field. It is missing on a side whose position is -1. */
struct change {
	const struct event *old, *new;
	int was_at, is_at;
};

static const struct event_field *field_at(const struct event *event, int position)
{
	return position < 0 ? NULL : &event->fields.items[position];
}

/* A new name for a system call's parameter is no change, but a field's name is all it goes by. */
static int find_partner(const struct event *own, int position, const struct event *other)
{
	if (own->name->provider == EVENT_SYSCALL)
		return position < (int)other->fields.count ? position : -1;
	for (int i = 0; i < (int)other->fields.count; i++) {
		if (strcmp(other->fields.items[i].name, own->fields.items[position].name) == 0)
			return i;
	}
	return -1;
}

/* The kernel's source and its compiler spell an integer in different ways. */
static bool is_same_spelling(const char *a, const char *b)
{
	struct type_name left, right;
	struct error unused;

	if (type_name_parse(a, &left, &unused) || type_name_parse(b, &right, &unused))
		return strcmp(a, b) == 0;
	return left.pointers == right.pointers && left.tag == right.tag &&
	       (left.integer ? left.integer == right.integer : strcmp(left.name, right.name) == 0);
}

static bool is_retyped(const struct event_field *was, const struct event_field *is)
{
	if (was->is_location || is->is_location)
		return was->is_location != is->is_location;
	return was->size != is->size || was->is_array != is->is_array ||
	       (!was->is_array && was->is_signed != is->is_signed) ||
	       !is_same_spelling(was->type, is->type);
}

static const char *out_of_reach(int position)
{
	return position < D_ARGUMENTS ? "" : " (" PAST_D_ARGUMENTS ")";
}

static void print_change(const struct change *c)
{
	const struct event_field *was = field_at(c->old, c->was_at),
				 *is = field_at(c->new, c->is_at);

	if (!was && is)
		print_line("    added    %s: %s, as arg%d%s", is->name, is->type, c->is_at,
			   out_of_reach(c->is_at));
	if (was && !is)
		print_line("    removed  %s: %s, as arg%d%s", was->name, was->type, c->was_at,
			   out_of_reach(c->was_at));
	if (!was || !is)
		return;
	if (is_retyped(was, is))
		print_line("    retyped  %s: %s -> %s%s", is->name, was->type, is->type,
			   strcmp(was->type, is->type) == 0 ? ", with another size or sign" : "");
	if (c->was_at != c->is_at)
		print_line("    moved    %s: arg%d -> arg%d%s", is->name, c->was_at, c->is_at,
			   out_of_reach(c->was_at > c->is_at ? c->was_at : c->is_at));
}

static void field_to_json(json_object *to, const char *key, const struct event *event, int position)
{
	const struct event_field *field = field_at(event, position);

	if (!field) {
		json_add_text(to, key, NULL);
		return;
	}
	to = json_add_object(to, key);
	json_add_text(to, "type", field->type);
	json_add_number(to, "position", position);
}

static void change_to_json(const struct change *c, json_object *to)
{
	const struct event_field *was = field_at(c->old, c->was_at),
				 *is = field_at(c->new, c->is_at);
	json_object *changes;

	json_add_text(to, "name", is ? is->name : c->old->fields.items[c->was_at].name);
	changes = json_add_array(to, "changes");
	if (!was || !is)
		json_add_text(changes, NULL, is ? "added" : "removed");
	if (was && is && c->was_at != c->is_at)
		json_add_text(changes, NULL, "moved");
	if (was && is && is_retyped(was, is))
		json_add_text(changes, NULL, "retyped");
	field_to_json(to, "old", c->old, c->was_at);
	field_to_json(to, "new", c->new, c->is_at);
}

/* Returns the list for the fields' changes, if there are @results. */
static json_object *show_heading(const struct event *event, const char *verdict,
				 json_object *results)
{
	const char *provider = event_provider_name(event->name->provider);
	json_object *object;

	if (!results) {
		print_line("%-7s %s %s", verdict, provider, event->name->name);
		return NULL;
	}
	object = json_add_object(results, NULL);
	json_add_text(object, "name", event->name->name);
	json_add_text(object, "kind", provider);
	json_add_text(object, "module", event->owner.module);
	json_add_text(object, "change", verdict);
	return json_add_array(object, "members");
}

struct report {
	json_object *results, *members;
	bool differs;
};

static void show_change(struct report *report, const struct change *change)
{
	if (!report->differs)
		report->members = show_heading(change->new, "changed", report->results);
	report->differs = true;
	if (report->members)
		change_to_json(change, json_add_object(report->members, NULL));
	else
		print_change(change);
}

bool event_changes_show(const struct event *old, const struct event *new, json_object *results)
{
	struct report report = { .results = results };

	if (!old || !new) {
		show_heading(old ? old : new, old ? "removed" : "added", results);
		return true;
	}
	for (int i = 0; i < (int)old->fields.count; i++) {
		if (find_partner(old, i, new) < 0)
			show_change(&report, &(struct change){ old, new, i, -1 });
	}
	for (int i = 0; i < (int)new->fields.count; i++) {
		const int partner = find_partner(new, i, old);

		if (partner != i || is_retyped(&old->fields.items[i], &new->fields.items[i]))
			show_change(&report, &(struct change){ old, new, partner, i });
	}
	return report.differs;
}
