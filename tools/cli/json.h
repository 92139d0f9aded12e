/* SPDX-License-Identifier: MIT */
/* Builds --json output with json-c. */
#pragma once

#include <json-c/json.h>
#include <stdbool.h>
#include <stdint.h>

/* Each adds to the object @to under @key; or, with a NULL key, to the end of the array @to. */
void json_add_text(json_object *to, const char *key, const char *text_or_null);
void json_add_number(json_object *to, const char *key, uint64_t number);
void json_add_signed(json_object *to, const char *key, int64_t number);
void json_add_flag(json_object *to, const char *key, bool flag);
json_object *json_add_object(json_object *to, const char *key);
json_object *json_add_array(json_object *to, const char *key);

json_object *json_start(void);

/* Frees @document, after printing it if @print is set. */
void json_finish(json_object *document, bool print);
