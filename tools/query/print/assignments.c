// SPDX-License-Identifier: MIT
#include "tools/query/print/assignments.h"

#include "tools/query/print/casts.h"
#include "tools/query/print/values.h"

#define STRUCT "struct "
#define NUMBERED_SIZE 32

/* Without doubled or outer underscores in the name, the first "__" is where the type starts. */
static void write_name(struct strbuf *to, const char *name)
{
	for (const char *at = name + strspn(name, "_"); *at; at++) {
		if (*at != '_' || (at[1] && at[1] != '_'))
			strbuf_add_char(to, *at);
	}
}

/* A struct and a typedef may have one name, so their stars are spelt differently. */
static void write_type(struct strbuf *to, const char *type)
{
	const char *star = strstr(type, STRUCT) ? "_p" : "_ptr";

	strbuf_add(to, "__");
	for (const char *at = type; *at; at++) {
		if (starts_with(at, STRUCT) && (at == type || at[-1] == ' '))
			at += strlen(STRUCT) - 1;
		else if (*at == '*')
			strbuf_add(to, star);
		else if (*at == '`')
			strbuf_add(to, "__");
		else if (*at != ' ')
			strbuf_printf(to, "%s%c", at > type && at[-1] == '*' ? "_" : "", *at);
		else if (at[1] && at[1] != '*')
			strbuf_add_char(to, '_');
	}
}

static bool points_to_its_namesake(const char *name, const char *type)
{
	const char *tag = type + strlen(STRUCT);

	return starts_with(type, STRUCT) && starts_with(tag, name) &&
	       strcmp(tag + strlen(name), " *") == 0;
}

static char *name_variable(const char *name, const char *cast)
{
	struct strbuf text = { 0 };

	write_name(&text, name);
	if (!points_to_its_namesake(strbuf_text(&text), cast))
		write_type(&text, cast);
	return strbuf_take(&text);
}

static bool is_taken(const assignment_list *earlier, const char *variable)
{
	for_each(other, earlier) {
		if (other->variable && strcmp(other->variable, variable) == 0)
			return true;
	}
	return false;
}

/* A parameter may itself be called like another one's number. */
static char *choose_variable(const assignment_list *earlier, const struct argument *argument,
			     const char *cast)
{
	const char *name = argument->position == RESULT ? "result" : argument->name;
	char *variable = is_identifier(name + strspn(name, "_")) ? name_variable(name, cast) : NULL;
	char numbered[NUMBERED_SIZE];

	snprintf(numbered, sizeof(numbered), "arg%d", argument->position);
	for (unsigned int tries = 1;
	     argument->position != RESULT && (!variable || is_taken(earlier, variable)); tries++) {
		free(variable);
		variable = name_variable(numbered, cast);
		snprintf(numbered, sizeof(numbered), "arg%d_%u", argument->position, tries);
	}
	return variable;
}

static bool add_assignment(assignment_list *out, const struct probe *probe,
			   const struct argument *argument)
{
	auto_free char *cast = argument->is_in_reach ? cast_of(probe, argument) : NULL;
	struct assignment made = { argument, .type = argument_spell(argument, false) };
	/* A function's return probe has the offset of its return in arg0. */
	const int number =
		argument->position == RESULT ? probe->kind != PROBE_SYSCALL : argument->position;

	if (cast) {
		made.in_d = xasprintf("(%s)arg%d", cast, number);
		made.variable = choose_variable(out, argument, cast);
	}
	xpush(out, made);
	return made.type && (cast || !argument->is_in_reach);
}

int assignments_make(const struct probe *probe, assignment_list *out)
{
	for_each(argument, &probe->arguments) {
		if (!add_assignment(out, probe, argument))
			return -ERR_LIMIT;
	}
	return !probe->result.name || add_assignment(out, probe, &probe->result) ? 0 : -ERR_LIMIT;
}

void assignments_free(assignment_list *assignments)
{
	for_each(assignment, assignments) {
		free(assignment->type);
		free(assignment->in_d);
		free(assignment->variable);
	}
	vector_free(assignments);
}

static void write_assignment(struct strbuf *to, const char *name,
			     const struct assignment *assignment)
{
	const struct argument *argument = assignment->argument;
	const char *type = assignment->type;

	if (!assignment->in_d) {
		write_comment(to, "    ", "%s: %s", name, argument->warning);
		return;
	}
	strbuf_printf(to, "    this->%s = %s;", assignment->variable, assignment->in_d);
	if (argument->warning)
		write_comment(to, " ", "%s: %s", type, argument->warning);
	else if (argument->is_address)
		write_comment(to, " ", "%s: its address, which is good while the probe fires",
			      type);
	else if (argument->held.name)
		write_comment(to, " ", "the member %s of %s", argument->held.name, type);
	else if (!argument->field && !argument->held.type)
		write_comment(to, " ", "%s: the bytes of a struct that is passed by value", type);
	else
		strbuf_add_char(to, '\n');
}

void assignments_write(struct strbuf *to, const assignment_list *assignments, bool of_result)
{
	for_each(assignment, assignments) {
		const struct argument *argument = assignment->argument;
		char unnamed[NUMBERED_SIZE] = "result";

		if (!of_result)
			snprintf(unnamed, sizeof(unnamed), "arg%td",
				 assignment - assignments->items);
		if ((argument->position == RESULT) == of_result)
			write_assignment(to, *argument->name ? argument->name : unnamed,
					 assignment);
	}
}

void assignments_to_json(json_object *to, const assignment_list *assignments, bool is_variadic)
{
	json_object *list = json_add_array(to, "parameters");

	json_add_flag(to, "variadic", is_variadic);
	json_add_text(to, "result", NULL);
	for_each(assignment, assignments) {
		const struct argument *argument = assignment->argument;
		const bool is_result = argument->position == RESULT;
		json_object *object =
			is_result ? json_add_object(to, "result") : json_add_object(list, NULL);

		if (!is_result)
			json_add_text(object, "name", *argument->name ? argument->name : NULL);
		json_add_text(object, "type", assignment->type);
		json_add_text(object, "in_d", assignment->in_d);
		json_add_text(object, "variable", assignment->variable);
		if (argument->warning)
			json_add_text(object, "warning", argument->warning);
	}
}
