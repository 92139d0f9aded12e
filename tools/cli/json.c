// SPDX-License-Identifier: MIT
#include "tools/cli/json.h"

#include "tools/cli/strbuf.h"

static json_object *add(json_object *to, const char *key, json_object *value)
{
	if (key ? json_object_object_add(to, key, value) : json_object_array_add(to, value))
		out_of_memory();
	return value;
}

void json_add_text(json_object *to, const char *key, const char *text)
{
	auto_strbuf struct strbuf escaped = { 0 };

	strbuf_add_escaped(&escaped, text ? text : "", TEXT_JSON);
	add(to, key, text ? allocated(json_object_new_string(strbuf_text(&escaped))) : NULL);
}

void json_add_number(json_object *to, const char *key, uint64_t number)
{
	add(to, key, allocated(json_object_new_uint64(number)));
}

void json_add_signed(json_object *to, const char *key, int64_t number)
{
	add(to, key, allocated(json_object_new_int64(number)));
}

void json_add_flag(json_object *to, const char *key, bool flag)
{
	add(to, key, allocated(json_object_new_boolean(flag)));
}

json_object *json_add_object(json_object *to, const char *key)
{
	return add(to, key, json_start());
}

json_object *json_add_array(json_object *to, const char *key)
{
	return add(to, key, allocated(json_object_new_array()));
}

json_object *json_start(void)
{
	return allocated(json_object_new_object());
}

void json_finish(json_object *document, bool print)
{
	if (print)
		puts(allocated((char *)json_object_to_json_string_ext(
			document, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED |
					  JSON_C_TO_STRING_NOSLASHESCAPE)));
	json_object_put(document);
}
