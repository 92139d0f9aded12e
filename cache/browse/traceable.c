// SPDX-License-Identifier: MIT
#include "cache/browse/traceable.h"

#include "cache/base/file.h"
#include "cache/base/limits.h"
#include "cache/base/text.h"
#include "cache/kernel/running_list.h"

#define EVENTS_LIST_NAME "available_events"

static int read_list(const struct context *context, bool of_events, struct blob *out,
		     struct error *err)
{
	cleanup(running_list_close) struct functions_request request;
	struct context quiet = *context;
	int ret = running_list_open(&request, &quiet, err);
	char path[PATH_MAX];

	if (ret)
		return ret == -ENOENT ? fail(err, ENOENT, "tracefs has no list of functions here") :
					ret;
	if (of_events) {
		kernel_list_sibling(&request.list, EVENTS_LIST_NAME, path);
		return file_load(path, LIMIT_FUNCTIONS_SIZE, out, err);
	}
	quiet.log = silent_log;
	if (functions_get(&request, out, err) == 0)
		return 0;
	blob_free(out);
	return kernel_list_read_rest(&request.list, out, err);
}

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

		if ((at == text ? '\n' : at[-1]) != (is_event ? ':' : '\n'))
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

int traceable_look_up(struct traceable *traceable, const struct symbol *symbol,
		      struct traced_names *out, struct error *err)
{
	const bool is_event = symbol->kind == SYMBOL_TRACEPOINT;
	struct traceable_list *list = is_event ? &traceable->events : &traceable->functions;

	if (!list->is_tried) {
		list->is_tried = true;
		list->status = read_list(traceable->context, is_event, &list->text, &list->why);
		if (!list->status && blob_append(&list->text, "", 1))
			list->status = fail_memory(&list->why, "tracefs");
	}
	if (list->status) {
		*err = list->why;
		return list->status;
	}
	/* DTrace makes no probes of these, though the kernel lists them. */
	if (starts_with(symbol->name, "__traceiter_") || starts_with(symbol->name, "__probestub_"))
		return 0;
	return find_names((const char *)list->text.data, symbol, out) ?
		       fail_memory(err, symbol->name) :
		       0;
}

void traced_names_free(struct traced_names *names)
{
	for_each(suffix, &names->suffixes)
		free(*suffix);
	vector_free(&names->suffixes);
}

void traceable_free(struct traceable *traceable)
{
	blob_free(&traceable->functions.text);
	blob_free(&traceable->events.text);
}
