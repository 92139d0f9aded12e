// SPDX-License-Identifier: MIT
/* The parts that the JSON of type, find and diff has in common. */
#pragma once

#include "cache/lookup/query/symbol.h"
#include "tools/cli/json.h"

/* name, kind and module. */
void symbol_to_json(json_object *to, const struct symbol *symbol);

/* offset; and for a bit-field, bit and bits. @offset is in bits. */
void position_to_json(json_object *to, uint64_t offset, uint32_t bits);

/* size, which is null if it is negative. */
void size_to_json(json_object *to, int64_t size);

/* value; and since many readers of JSON round a large number, value_text. */
void value_to_json(json_object *to, const struct enumerator *enumerator);
