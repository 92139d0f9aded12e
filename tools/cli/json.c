// SPDX-License-Identifier: MIT
#include "tools/cli/json.h"

#include <string.h>

#include "cache/base/text.h"
#include "tools/cli/output.h"

static void *need(void *pointer)
{
	if (!pointer)
		exit(complain("out of memory"));
	return pointer;
}

static json_object *add(json_object *to, const char *key, json_object *value)
{
	if (key ? json_object_object_add(to, key, value) : json_object_array_add(to, value))
		need(NULL);
	return value;
}

void json_add_text(json_object *to, const char *key, const char *text)
{
	size_t size = text ? TEXT_ESCAPED_SIZE(strlen(text) + 1) : 1;
	auto_free char *escaped = need(malloc(size));

	add(to, key,
	    text ? need(json_object_new_string(text_escape(escaped, size, text, TEXT_JSON))) :
		   NULL);
}

void json_add_number(json_object *to, const char *key, uint64_t number)
{
	add(to, key, need(json_object_new_uint64(number)));
}

void json_add_signed(json_object *to, const char *key, int64_t number)
{
	add(to, key, need(json_object_new_int64(number)));
}

void json_add_flag(json_object *to, const char *key, bool flag)
{
	add(to, key, need(json_object_new_boolean(flag)));
}

json_object *json_add_object(json_object *to, const char *key)
{
	return add(to, key, json_start());
}

json_object *json_add_array(json_object *to, const char *key)
{
	return add(to, key, need(json_object_new_array()));
}

json_object *json_start(void)
{
	return need(json_object_new_object());
}

void json_finish(json_object *document, bool print)
{
	if (print)
		puts(need((char *)json_object_to_json_string_ext(
			document, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED |
					  JSON_C_TO_STRING_NOSLASHESCAPE)));
	json_object_put(document);
}
