// SPDX-License-Identifier: MIT
/* What list and status say of entries. */
#pragma once

#include <time.h>

#include "cache/entry/entry.h"
#include "tools/cli/json.h"

#define TIME_TEXT_SIZE 32

void key_to_json(json_object *to, const struct key *key);

/* @entry may be NULL. */
void entry_to_json(json_object *to, const struct entry *entry);

/* 0 becomes null, or "never". */
void time_to_json(json_object *to, const char *key, time_t time);
const char *time_format(char out[TIME_TEXT_SIZE], time_t time);
