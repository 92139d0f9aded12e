// SPDX-License-Identifier: MIT
#include "cache/base/text.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Returns the length of the well-formed UTF-8 character at @text, or 0. */
static size_t decode(const unsigned char *text, uint32_t *code)
{
	static const uint32_t shortest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t length;

	*code = text[0];
	if (text[0] < 0x80)
		return 1;
	if (text[0] < 0xc0 || text[0] >= 0xf8)
		return 0;
	if (text[0] >= 0xf0)
		length = 4;
	else if (text[0] >= 0xe0)
		length = 3;
	else
		length = 2;
	*code &= 0x7fu >> length;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (text[i] & 0x3f);
	}
	if (*code < shortest[length] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return length;
}

static bool is_shown(uint32_t code, enum text_target target)
{
	if (code < 0x20)
		return target == TEXT_JSON;
	return !(code >= 0x7f && code <= 0x9f) && !(code >= 0x2028 && code <= 0x202e) &&
	       !(code >= 0x2066 && code <= 0x2069);
}

char *text_escape(char *out, size_t size, const char *text, enum text_target target)
{
	const unsigned char *at = (const unsigned char *)text;
	size_t used = 0;

	while (*at && used + 4 < size) {
		uint32_t code;
		size_t length = decode(at, &code);

		if (length && is_shown(code, target)) {
			memcpy(out + used, at, length);
			used += length;
			at += length;
		} else {
			used += snprintf(out + used, size - used, "\\x%02x", *at++);
		}
	}
	out[used] = '\0';
	return out;
}

void text_unescape(char *text)
{
	for (const char *at = text; (*text = *at); text++, at++) {
		if (at[0] == '\\' && at[1] == 'x' && isxdigit((unsigned char)at[2]) &&
		    isxdigit((unsigned char)at[3])) {
			*text = (char)strtoul((char[]){ at[2], at[3], '\0' }, NULL, 16);
			at += 3;
		}
	}
}
