/* SPDX-License-Identifier: MIT */
/* Sizes, ages and switches as people type them. On bad text a parser only returns false. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* 4096, 500M, 1.5GiB, "2 GB". As in coreutils, K and KiB are 1024 and KB is 1000; any case. */
bool quantity_parse_size(const char *text, uint64_t *bytes);

/* 90s, 15min, 12h, 30d, "2 weeks", 6mo, 1y. A bare number is refused, and so is 6M: months? */
bool quantity_parse_age(const char *text, uint64_t *seconds);

/* on, yes, true, 1, enable and enabled, or their opposites; any case. */
bool quantity_parse_switch(const char *text, bool *on);

#define QUANTITY_TEXT_SIZE 32
char *quantity_format_size(char out[QUANTITY_TEXT_SIZE], uint64_t bytes);
