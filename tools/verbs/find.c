// SPDX-License-Identifier: MIT
/* find. */
#include <inttypes.h>

#include "tools/cli/output.h"
#include "tools/kernel/btf/declarator.h"
#include "tools/query/print/values.h"
#include "tools/query/search.h"
#include "tools/verbs/verbs.h"

static void print_match(const struct match *match, const char *member)
{
	const struct symbol *symbol = &match->symbol;

	if (member)
		print_line("%-10s %-16s %-32s %s; /* offset %" PRIu64 "%s%s */",
			   symbol_kind_name(symbol->kind), symbol->module, symbol->name, member,
			   match->member.offset / 8, match->behind ? ", behind " : "",
			   match->behind ?: "");
	else
		print_line("%-10s %-16s %s", symbol_kind_name(symbol->kind), symbol->module,
			   symbol->name);
}

static void member_to_json(const struct match *match, const char *type, json_object *to)
{
	json_add_text(to, "name", match->member.name);
	json_add_text(to, "type", type);
	position_to_json(to, match->member.offset, match->member.bits);
	if (match->behind)
		json_add_text(to, "behind", match->behind);
}

/* A symbol has one result, whose "member" is the first of its "members". */
static void match_to_json(const struct match *match, bool is_first, const char *type,
			  json_object *results)
{
	json_object *object;

	if (is_first)
		symbol_to_json(json_add_object(results, NULL), &match->symbol);
	if (!type)
		return;
	object = json_object_array_get_idx(results, json_object_array_length(results) - 1);
	if (!json_object_object_get(object, "members")) {
		member_to_json(match, type, json_add_object(object, "member"));
		json_add_array(object, "members");
	}
	member_to_json(match, type,
		       json_add_object(json_object_object_get(object, "members"), NULL));
}

int verb_find(const struct options *options)
{
	const struct conditions conditions = { *options->operands, options->kinds, options->member,
					       options->uses };
	const bool json = options->given & OPTION(JSON);
	cleanup(kernel_close) struct kernel kernel = { 0 };
	auto_vector struct matches matches = { 0 };
	json_object *document, *results;
	int status = EXIT_SUCCESS;
	const char *helpers = "";
	struct error err;

	if (kernel_open(&kernel, options, &err) ||
	    search_symbols(&kernel, &conditions, &matches, &err))
		return complain("%s", err.text);
	document = json_start();
	results = json_add_array(document, "results");
	for_each(match, &matches.list) {
		const struct member *member = &match->member;
		const bool is_first = match == matches.list.items || !member->name ||
				      symbol_compare(&match[-1].symbol, &match->symbol) != 0;
		auto_free char *text = member->name ?
					       spell_declaration(match->symbol.btf, member->type,
								 json ? "" : member->name, 0) :
					       NULL;

		if (json)
			match_to_json(match, is_first, text, results);
		else
			print_match(match, text);
		if (member->name && !text)
			status = complain("%s: too large to print", match->symbol.name);
		if (ferror(stdout))
			break;
	}
	json_finish(document, json);
	if (matches.list.count)
		return status;
	if (matches.helpers_left_out)
		helpers = " but helpers that the kernel generates for tracepoints; a pattern such "
			  "as '__traceiter_*' or 'trace_event_raw_*' lists them";
	return complain("nothing matches%s%s", helpers,
			kernel_what_was_skipped(&kernel, conditions.kinds ?: ALL_KINDS));
}
