// SPDX-License-Identifier: MIT
#include "cache/base/quantity.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "cache/base/cleanup.h"

#define DAY (24 * 60 * 60)

struct unit {
	double factor;
	const char *spellings[5];
};

static const struct unit size_units[] = {
	{ 1, { "", "b", "byte", "bytes" } },
	{ 0x1p10, { "k", "ki", "kib" } },
	{ 0x1p20, { "m", "mi", "mib" } },
	{ 0x1p30, { "g", "gi", "gib" } },
	{ 0x1p40, { "t", "ti", "tib" } },
	{ 1e3, { "kb" } },
	{ 1e6, { "mb" } },
	{ 1e9, { "gb" } },
	{ 1e12, { "tb" } },
};

static const struct unit age_units[] = {
	{ 1, { "s", "sec", "secs", "second", "seconds" } },
	{ 60, { "m", "min", "mins", "minute", "minutes" } },
	{ 60 * 60, { "h", "hr", "hrs", "hour", "hours" } },
	{ DAY, { "d", "day", "days" } },
	{ 7 * DAY, { "w", "week", "weeks" } },
	{ 30 * DAY, { "mo", "month", "months" } },
	{ 365 * DAY, { "y", "year", "years" } },
};

#define SPACES " \t\r\n"

static bool is_word(const char *text, const char *word)
{
	size_t length = strlen(word);

	text += strspn(text, SPACES);
	return strncasecmp(text, word, length) == 0 &&
	       !text[length + strspn(text + length, SPACES)];
}

/* By hand, because strtod() follows the locale and takes signs, exponents and "nan". */
static bool parse(const char *text, const struct unit *units, size_t count, uint64_t *out)
{
	double number = 0, divisor = 1;
	bool digits = false, fraction = false;

	for (text += strspn(text, SPACES);
	     (*text >= '0' && *text <= '9') || (*text == '.' && !fraction); text++) {
		if (*text == '.') {
			fraction = true;
			continue;
		}
		digits = true;
		number = number * 10 + (*text - '0');
		divisor *= fraction ? 10 : 1;
	}

	for (const struct unit *unit = units; digits && unit < units + count; unit++) {
		for (size_t i = 0; i < ARRAY_SIZE(unit->spellings) && unit->spellings[i]; i++) {
			double value = number * unit->factor / divisor;

			if (is_word(text, unit->spellings[i]) && value < 0x1p62) {
				*out = (uint64_t)value;
				return true;
			}
		}
	}
	return false;
}

bool quantity_parse_size(const char *text, uint64_t *bytes)
{
	return parse(text, size_units, ARRAY_SIZE(size_units), bytes);
}

bool quantity_parse_age(const char *text, uint64_t *seconds)
{
	const char *capital = strchr(text, 'M');

	return !(capital && !capital[1]) && parse(text, age_units, ARRAY_SIZE(age_units), seconds);
}

bool quantity_parse_switch(const char *text, bool *on)
{
	static const char *const words[][2] = {
		{ "off", "on" }, { "no", "yes" },	  { "false", "true" },	     { "0", "1" },
		{ "n", "y" },	 { "disable", "enable" }, { "disabled", "enabled" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (is_word(text, words[i][0]) || is_word(text, words[i][1])) {
			*on = is_word(text, words[i][1]);
			return true;
		}
	}
	return false;
}

char *quantity_format_size(char out[QUANTITY_TEXT_SIZE], uint64_t bytes)
{
	static const char *const names[] = { "B", "KiB", "MiB", "GiB", "TiB" };
	double value = (double)bytes;
	size_t unit = 0;

	for (; value >= 1024 && unit + 1 < ARRAY_SIZE(names); unit++)
		value /= 1024;
	snprintf(out, QUANTITY_TEXT_SIZE, "%.*f %s", unit ? 1 : 0, value, names[unit]);
	return out;
}
