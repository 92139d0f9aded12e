// SPDX-License-Identifier: MIT
#include "libdtrace/adapter/symbol_line.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define KALLSYMS_FORMAT "%llx %c %s [%s"
#define MAX_DIGITS 16

/*
 * "ADDRESS TYPE NAME", which "[MODULE]" may follow. To sscanf() the last bracket is the module's.
 */
struct symbol {
	unsigned long long address;
	char type;
	const char *name, *module;
	size_t name_length, module_length;
};

static size_t word_length(const char *text)
{
	size_t length = 0;

	while (text[length] > ' ' && text[length] <= '~')
		length++;
	return length;
}

static int digit_value(char c)
{
	if (c >= '0' && c <= '9')
		return c - '0';
	return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

static bool is_end(const char *text)
{
	return !text[0] || (text[0] == '\n' && !text[1]);
}

static bool parse(const char *line, struct symbol *out)
{
	const char *at = line;

	for (int value; at < line + MAX_DIGITS && (value = digit_value(*at)) >= 0; at++)
		out->address = out->address * 16 + value;
	if (at == line || at[0] != ' ' || word_length(at + 1) != 1 || at[2] != ' ')
		return false;
	out->type = at[1];
	out->name = at + 3;
	out->name_length = word_length(out->name);
	at = out->name + out->name_length;
	if (!out->name_length || is_end(at))
		return out->name_length;
	if (at[0] != '\t' || at[1] != '[')
		return false;
	out->module = at + 2;
	out->module_length = word_length(out->module);
	return out->module_length && is_end(out->module + out->module_length);
}

static void copy_word(char *to, const char *word, size_t length)
{
	*(char *)mempcpy(to, word, length) = '\0';
}

int symbol_line_scan(const char *line, const char *format, ...)
{
	struct symbol symbol = { 0 };
	va_list args;
	int count;

	va_start(args, format);
	if (strcmp(format, KALLSYMS_FORMAT) == 0 && parse(line, &symbol)) {
		*va_arg(args, unsigned long long *) = symbol.address;
		*va_arg(args, char *) = symbol.type;
		copy_word(va_arg(args, char *), symbol.name, symbol.name_length);
		if (symbol.module)
			copy_word(va_arg(args, char *), symbol.module, symbol.module_length);
		count = symbol.module ? 4 : 3;
	} else {
		/* NOLINTNEXTLINE(cert-err34-c): the format is libdtrace's */
		count = vsscanf(line, format, args);
	}
	va_end(args);
	return count;
}
