// SPDX-License-Identifier: MIT
#include "tools/query/print/assignments.h"

#include <stdio.h>

#include "cache/base/text.h"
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

static int name_variable(struct argument *argument, const char *name)
{
	struct strbuf text = { 0 };

	free(take_ptr(argument->variable));
	write_name(&text, name);
	if (!text.failed && !points_to_its_namesake(strbuf_text(&text), argument->cast))
		write_type(&text, argument->cast);
	return strbuf_take(&text, &argument->variable);
}

static bool is_taken(const struct arguments *arguments, size_t count, const char *variable)
{
	for (size_t i = 0; i < count; i++) {
		const char *other = arguments->list.items[i].variable;

		if (other && strcmp(other, variable) == 0)
			return true;
	}
	return false;
}

int assignments_name(struct arguments *arguments)
{
	for (size_t i = 0; i < arguments->list.count; i++) {
		struct argument *argument = &arguments->list.items[i];
		const bool has_name = is_identifier(argument->name + strspn(argument->name, "_"));
		char numbered[NUMBERED_SIZE];

		if (!argument->cast)
			continue;
		if (has_name && name_variable(argument, argument->name))
			return -ENOMEM;
		/* A parameter may itself be called like another one's number. */
		snprintf(numbered, sizeof(numbered), "arg%zu", i);
		for (unsigned int tries = 0;
		     !argument->variable || is_taken(arguments, i, argument->variable);) {
			if (name_variable(argument, numbered))
				return -ENOMEM;
			snprintf(numbered, sizeof(numbered), "arg%zu_%u", i, ++tries);
		}
	}
	return arguments->result.cast ? name_variable(&arguments->result, "result") : 0;
}

static void write_assignment(struct strbuf *to, const char *name, const struct argument *argument)
{
	if (!argument->in_d) {
		write_comment(to, "    ", "%s: %s", name, argument->remark);
		return;
	}
	strbuf_printf(to, "    this->%s = %s;", argument->variable, argument->in_d);
	if (argument->remark)
		write_comment(to, " ", "%s: %s", argument->type, argument->remark);
	else if (argument->member)
		write_comment(to, " ", "the member %s of %s", argument->member, argument->type);
	else
		strbuf_add_char(to, '\n');
}

void assignments_write(struct strbuf *to, const struct arguments *arguments)
{
	for (size_t i = 0; i < arguments->list.count; i++) {
		const struct argument *argument = &arguments->list.items[i];
		char numbered[NUMBERED_SIZE];

		snprintf(numbered, sizeof(numbered), "arg%zu", i);
		write_assignment(to, *argument->name ? argument->name : numbered, argument);
	}
}

void assignments_write_result(struct strbuf *to, const struct arguments *arguments)
{
	write_assignment(to, "result", &arguments->result);
}

static void add_argument(json_object *to, const struct argument *argument)
{
	json_add_text(to, "type", argument->type);
	json_add_text(to, "in_d", argument->in_d);
	json_add_text(to, "variable", argument->variable);
}

void assignments_to_json(json_object *to, const struct arguments *arguments)
{
	json_object *list = json_add_array(to, "parameters");

	for_each(argument, &arguments->list) {
		json_object *object = json_add_object(list, NULL);

		json_add_text(object, "name", *argument->name ? argument->name : NULL);
		add_argument(object, argument);
	}
	json_add_flag(to, "variadic", arguments->is_variadic);
	if (arguments->result.type)
		add_argument(json_add_object(to, "result"), &arguments->result);
	else
		json_add_text(to, "result", NULL);
}
