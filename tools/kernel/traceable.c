// SPDX-License-Identifier: MIT
#include "tools/kernel/traceable.h"

#include "cache/base/text.h"

/* @rest follows a function's name on its line: nothing, or " [module]". */
static bool is_in_module(const char *rest, const struct symbol *symbol)
{
	if (!symbol->btf->base)
		return *rest != ' ';
	return starts_with(rest, " [") && starts_with(rest + 2, symbol->module) &&
	       rest[2 + strlen(symbol->module)] == ']';
}

static int add_suffix(struct traced_names *names, const char *start, size_t length)
{
	auto_free char *suffix = strndup(start, length);

	if (!suffix)
		return -ENOMEM;
	/* The cold part of a function is entered by a jump from its middle. */
	if (strstr(suffix, ".cold"))
		return 0;
	for_each(known, &names->suffixes) {
		if (strcmp(*known, suffix) == 0)
			return 0;
	}
	if (vector_push(&names->suffixes, suffix))
		return -ENOMEM;
	suffix = NULL;
	return 0;
}

/* A function's line is its name, and an event's is "system:name". */
static int find_names(const char *text, const struct symbol *symbol, struct traced_names *out)
{
	const bool is_event = symbol->kind == SYMBOL_TRACEPOINT;
	int ret = 0;

	for (const char *at = text; !ret && (at = strstr(at, symbol->name)); at++) {
		const char *end = at + strlen(symbol->name);
		const size_t suffix_length = strcspn(end, " \n");
		const bool starts_line = at == text || at[-1] == '\n';
		const bool follows_colon = at > text && at[-1] == ':';

		if (is_event ? !follows_colon : !starts_line)
			continue;
		if (!is_event && !is_in_module(end + suffix_length, symbol))
			out->has_namesake |= !suffix_length;
		else if (!suffix_length)
			out->has_own = true;
		else if (*end == '.')
			ret = add_suffix(out, end, suffix_length);
	}
	return ret;
}

int traceable_look_up(struct probe_lists *lists, const struct symbol *symbol,
		      struct traced_names *out, struct error *err)
{
	const char *text;
	int ret;

	if (symbol->kind == SYMBOL_TRACEPOINT)
		ret = probe_lists_events(lists, symbol->module, &text, err);
	else
		ret = probe_lists_functions(lists, symbol->module, &text, err);
	if (ret)
		return ret;
	/* DTrace makes no probes of these, though the kernel lists them. */
	if (starts_with(symbol->name, "__traceiter_") || starts_with(symbol->name, "__probestub_"))
		return 0;
	return find_names(text, symbol, out) ? fail_memory(err, symbol->name) : 0;
}

void traced_names_free(struct traced_names *names)
{
	for_each(suffix, &names->suffixes)
		free(*suffix);
	vector_free(&names->suffixes);
}
